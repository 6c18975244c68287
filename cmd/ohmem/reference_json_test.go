package main

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/spf13/cobra"

	"ohmem/cmd/internal/doctor"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/search"
	"ohmem/sync"
)

// jsonOutputs has what each command prints for --json. The reference cannot be made if one is missing.
var jsonOutputs = map[string]reflect.Type{
	"status":    reflect.TypeFor[listedStatus](), // which has the fields of --all too
	"conflicts": reflect.TypeFor[[]ops.Conflict](),
	"log":       reflect.TypeFor[[]patched](),
	"blame":     reflect.TypeFor[[]ops.Line](),
	"sessions":  reflect.TypeFor[[]ops.Session](),
	"search":    reflect.TypeFor[[]search.Hit](),
	"projects":  reflect.TypeFor[[]projectRow](),
	"doctor":    reflect.TypeFor[doctor.Report](),
	"import":    reflect.TypeFor[sync.Imported](),
}

// jsonFields describes what a command prints for --json, and is empty if it has no such flag.
func jsonFields(cmd *cobra.Command) (string, error) {
	output, known := jsonOutputs[cmd.Name()]
	switch {
	case cmd.Flags().Lookup("json") == nil:
		return "", nil
	case !known:
		return "", fmt.Errorf("jsonOutputs lacks %s", cmd.Name())
	case output.Kind() == reflect.Slice:
		return "a list of objects with " + fieldNames(output), nil
	}
	return "an object with " + fieldNames(output), nil
}

// fieldNames lists the JSON fields of a struct, or of the structs that t holds, with nested ones in parentheses.
func fieldNames(t reflect.Type) string {
	for t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return ""
	}
	var names []string
	for field := range t.Fields() {
		if name := fieldName(field); name != "" {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

func fieldName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	inner := fieldNames(field.Type)
	switch {
	case !field.IsExported() || name == "-":
		return ""
	case field.Anonymous:
		return inner
	case field.Type == reflect.TypeFor[sync.Revision]():
		return "`" + name + "` (as in [log](#log))"
	case inner != "":
		return "`" + name + "` (" + inner + ")"
	}
	return "`" + name + "`"
}

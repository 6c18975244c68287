package main

import (
	"context"
	"testing"
	"testing/synctest"
)

func TestAHookOutlivesAVaultThatHangsOrPanics(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for name, call := range map[string]func(context.Context) (string, error){
			"hangs":  func(context.Context) (string, error) { <-t.Context().Done(); return "late", nil },
			"panics": func(context.Context) (string, error) { panic("damaged") },
		} {
			if text, err := withinHookWait(context.Background(), call); text != "" || err == nil {
				t.Errorf("a vault that %s gave %q, %v", name, text, err)
			}
		}
	})
}

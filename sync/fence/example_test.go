package fence_test

import (
	"fmt"

	"ohmem/sync/fence"
)

func ExampleOpenedBy() {
	block := fence.OpenedBy("~~~~ sh")
	fmt.Println(block, block.ClosedBy("~~~"), block.ClosedBy("~~~~"))
	// Output: ~~~~ false true
}

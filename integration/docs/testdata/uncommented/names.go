package uncommented

const Constant = 1

var (
	Variable int
	// Described has a comment of its own.
	Described int
)

type Type int

const Typed Type = 1

func New() Type { return Typed }

func (Type) Method() {}

func Function() {}

func private() {}

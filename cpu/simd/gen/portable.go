package main

import (
	"fmt"
	"strings"
)

// portableSource is the Go that every platform builds: the table type, the checked entry points and
// the plain kernels.
func portableSource(kernels []*kernel, constants []float32) string {
	var b strings.Builder
	fmt.Fprintf(&b, "import \"math\"\n\n// The assembly reads its numbers from here.\nvar constants = %#v\n\n",
		constants)
	b.WriteString("// Set is one instruction set's kernels.\ntype Set struct {\nName string\ntiles []tileFamily\n")
	for _, k := range kernels {
		fmt.Fprintf(&b, "%s func(%s)\n", k.private(), k.bareSignature())
	}
	b.WriteString("}\n\n" + setSource("Go", nil, ""))
	for _, k := range kernels {
		writeEntryPoint(&b, k)
		writePlainKernel(&b, k)
	}
	return strings.Replace(b.String(), "var constants = []", "var constants = [...]", 1)
}

func (k *kernel) columnsOf(argument string) string {
	if k.perRow[argument] {
		return "1"
	}
	return "cols"
}

func writeEntryPoint(b *strings.Builder, k *kernel) {
	fmt.Fprintf(b, "\n// %s %s.\n", k.name, k.doc)
	for _, name := range k.arguments {
		if k.perRow[name] {
			fmt.Fprintf(b, "// %s has one column.\n", name)
		}
	}
	fmt.Fprintf(b, "func (set *Set) %s(%s) {\nif rows == 0 {\nreturn\n}\n", k.name, k.signature())
	fmt.Fprintf(b, "if set.%[1]s == nil {\n%[1]sGo(rows, cols, %s)\nreturn\n}\n", k.private(), k.each("%s"))
	for _, name := range k.arguments {
		fmt.Fprintf(b, "%s.mustHold(rows, %s)\n", name, k.columnsOf(name))
	}
	fmt.Fprintf(b, "set.%s(rows, cols, %s, %s)\n}\n", k.private(), k.each("&%s.Data[0]"), k.each("%s.Stride"))
}

var goForms = map[opcode]string{
	opAdd: "%s + %s", opSub: "%s - %s", opMul: "%s * %s", opDiv: "%s / %s", opFMA: "%s*%s + %s",
	opMin: "min(%s, %s)", opMax: "max(%s, %s)", opSqrt: "float32(math.Sqrt(float64(%s)))",
	opToExponent: "math.Float32frombits(math.Float32bits(%s) << 23)",
}

func writePlainKernel(b *strings.Builder, k *kernel) {
	fmt.Fprintf(b, "\nfunc %sGo(%s) {\nfor row := range rows {\n", k.private(), k.signature())
	for _, name := range k.arguments {
		fmt.Fprintf(b, "%[1]s := %[1]s.Row(row, %s)\n", name, k.columnsOf(name))
	}
	b.WriteString("for col := range cols {\n")
	names := make([]string, len(k.code))
	for v, i := range k.code {
		var in []any
		for _, source := range i.in {
			in = append(in, names[source])
		}
		names[v] = fmt.Sprint("t", v)
		switch argument := k.arguments[i.argument]; i.op {
		case opNumber:
			names[v] = fmt.Sprintf("float32(%v)", i.number)
		case opLoad:
			fmt.Fprintf(b, "%s := %s[col]\n", names[v], argument)
		case opSplat:
			fmt.Fprintf(b, "%s := %s[0]\n", names[v], argument)
		case opStore:
			fmt.Fprintf(b, "%s[col] = %s\n", argument, in[0])
		case opSum:
			fmt.Fprintf(b, "%s[0] += %s\n", argument, in[0])
		default:
			fmt.Fprintf(b, "%s := %s\n", names[v], fmt.Sprintf(goForms[i.op], in...))
		}
	}
	b.WriteString("}\n}\n}\n")
}

package data

import (
	"bytes"
	"cmp"
	_ "embed" // the demo log
)

//go:embed demo/forget_se.csv.gz
var demoFile []byte

// DemoName names the built-in log in messages. Its credit and licence are in demo/NOTICE.md.
const DemoName = "FORGET-SE (built-in demo; Sha, Pereira Nunes and Chen, CC BY 4.0)"

// Demo reads the built-in log.
func Demo(o Options) (*Log, error) {
	o.Spelling.TimeUnit = cmp.Or(o.Spelling.TimeUnit, "s")
	return ReadFrom(DemoName, bytes.NewReader(demoFile), o)
}

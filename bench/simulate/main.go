// Command simulate writes a made-up answer log of any shape to stdout, for timing.
package main

import (
	"flag"
	"log"
	"math"
	"os"

	"cldkt-gpu/bench/sim"
)

func main() {
	class := sim.Class{Learners: math.MaxInt32, Ragged: true}
	left := flag.Int("answers", 1_000_000, "answers in all")
	flag.IntVar(&class.Answers, "history", 125, "a learner's mean number of answers")
	flag.IntVar(&class.Items, "items", 13_000, "items")
	flag.IntVar(&class.Skills, "skills", 200, "skills")
	flag.Parse()
	if min(*left, class.Answers, class.Items, class.Skills) < 1 {
		log.Fatal("every size must be at least 1")
	}
	err := sim.Style{Name: sim.Numbers}.Write(os.Stdout, func(yield func(sim.Answer) bool) {
		for answer := range class.All() {
			*left--
			if !yield(answer) || *left == 0 {
				return
			}
		}
	})
	if err != nil {
		log.Fatal(err)
	}
}

// Command simulate writes a made-up answer log of any shape to stdout, for timing.
package main

import (
	"bufio"
	"flag"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
)

func main() {
	answers := flag.Int("answers", 1_000_000, "answers in all")
	history := flag.Int("history", 125, "a learner's mean number of answers")
	items := flag.Int("items", 13_000, "items")
	skills := flag.Int("skills", 200, "skills")
	flag.Parse()
	if min(*answers, *history, *items, *skills) < 1 {
		log.Fatal("every size must be at least 1")
	}

	rng, out := rand.New(rand.NewPCG(1, 1)), bufio.NewWriterSize(os.Stdout, 1<<20)
	difficulty := make([]float64, *items)
	for item := range difficulty {
		difficulty[item] = rng.NormFloat64()
	}
	_, _ = out.WriteString("user_id,item_id,skill_id,timestamp,correct\n") // Flush reports any error
	for learner, left := 0, *answers; left > 0; learner++ {
		ability, time, item := rng.NormFloat64(), 1_600_000_000, rng.IntN(*items)
		for length := 1 + int(rng.ExpFloat64()*float64(*history)); length > 0 && left > 0; length, left = length-1, left-1 {
			// Learners work through neighbouring items, and now and then come back later to others.
			item, time = (item+1)%*items, time+10+rng.IntN(60)
			if rng.IntN(10) == 0 {
				item, time = rng.IntN(*items), time+rng.IntN(200_000)
			}
			right := 0
			if rng.Float64()*(1+math.Exp(difficulty[item]-ability-0.5)) < 1 {
				right = 1
			}
			line := out.AvailableBuffer()
			for _, cell := range [...]int{learner, item, item * *skills / *items, time, right} {
				line = append(strconv.AppendInt(line, int64(cell), 10), ',')
			}
			line[len(line)-1] = '\n'
			_, _ = out.Write(line)
		}
	}
	if err := out.Flush(); err != nil {
		log.Fatal(err)
	}
}

// Package device says which back ends this machine has, and how many jobs fit on each.
package device

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"cldkt-gpu/internal/option"
	"cldkt-gpu/ops"
)

// Choice is the back ends to use, and one line that says which and why.
type Choice struct {
	Backends []ops.Backend
	Reason   string
}

type card interface {
	ops.Backend
	Model() string
	Processors() int
}

const everyCard = -1

var specs = regexp.MustCompile(`^(?:auto|cpu|cuda(?::(\d{1,4}))?)$`)

// parse returns auto, cpu or cuda, and the card's number or everyCard.
func parse(spec string) (kind string, ordinal int, err error) {
	match := specs.FindStringSubmatch(strings.ToLower(spec))
	if match == nil {
		return "", 0, option.Errorf("{Device} must be auto, cpu, cuda or cuda:N, not %q", spec)
	}
	kind, _, _ = strings.Cut(match[0], ":")
	ordinal, err = strconv.Atoi(cmp.Or(match[1], strconv.Itoa(everyCard)))
	return kind, ordinal, err
}

// onCards keeps to one model of card, the one with the most multiprocessors in all. Another model
// may round differently, and a job's bits would then depend on where it lands.
func onCards(cards []ops.Backend, fault error) Choice {
	processors := map[string]int{}
	for _, c := range cards {
		processors[c.(card).Model()] += c.(card).Processors()
	}
	chosen := slices.MaxFunc(cards, func(a, b ops.Backend) int {
		return processors[a.(card).Model()] - processors[b.(card).Model()]
	}).(card).Model()
	var choice Choice
	var names, leftOut []string
	for _, c := range cards {
		name := fmt.Sprintf("%s (%s)", c.Name(), c.(card).Model())
		if c.(card).Model() == chosen {
			choice.Backends = append(choice.Backends, c)
			names = append(names, name)
		} else {
			leftOut = append(leftOut, name+" is another model, which may give other bits")
		}
	}
	if fault != nil {
		leftOut = append(leftOut, fault.Error())
	}
	choice.Reason = strings.Join(names, ", ") + ", checked against the CPU"
	if leftOut != nil {
		choice.Reason += "; left out: " + strings.Join(leftOut, "; ")
	}
	return choice
}

// Cards returns the cards that auto or cuda[:N] names, unchecked. The error says why any is missing,
// so it may come with some cards.
func Cards(spec string) ([]ops.Backend, error) {
	kind, ordinal, err := parse(spec)
	if err != nil || kind == "cpu" {
		return nil, err
	}
	return open(ordinal, func(card) error { return nil })
}

// open starts cards side by side, and returns those that pass the check and why the others did not.
func open(ordinal int, check func(card) error) (passed []ops.Backend, err error) {
	count := 1
	if ordinal == everyCard {
		if count, err = countCards(); err != nil {
			return nil, err
		}
	}
	cards, faults := make([]card, count), make([]error, count)
	var starting sync.WaitGroup
	for i := range count {
		starting.Go(func() {
			cards[i], faults[i] = openCard(max(ordinal, i))
			if faults[i] == nil {
				faults[i] = check(cards[i])
			}
		})
	}
	starting.Wait()
	for i, fault := range faults {
		if fault == nil {
			passed = append(passed, cards[i])
		}
	}
	if err := errors.Join(faults...); err != nil {
		return passed, errors.New(strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	return passed, nil
}

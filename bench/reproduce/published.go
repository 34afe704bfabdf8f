package main

// reference is what a set's test AUC is held against. Published figures use other splits.
type reference struct{ target, published string }

var references = map[set]reference{
	assist2009:      {"0.792", "0.791 AKT"},
	assist2009Paper: {"0.836", "0.835 AKT; 0.831 the paper"},
	assist2015:      {"0.736", "0.73"},
	assist2015Paper: {"", "0.743 the paper"},
	statics:         {"0.837", "0.831 AKT"},
	staticsPaper:    {"", "0.836 the paper"},
	assist2017:      {"0.805", "0.770 AKT; 0.812 LPKT, with times"},
	timedSets[0]:    {"0.809 on fold 1", ""},
	timedSets[1]:    {"0.748 on fold 1", ""},
	timedSets[2]:    {"0.767 on fold 1", ""},
}

// claims is the paper's Tables 2 and 3, which agree on the rows that they share.
var claims = map[string]map[set]float64{
	"dkt":        claimed(0.772, 0.710, 0.775),
	"dkt-forget": claimed(0.779, 0.719, 0.794),
	"dkvmn":      claimed(0.794, 0.712, 0.789),
	"akt":        claimed(0.795, 0.726, 0.783),
	"gikt":       claimed(0.789, 0.732, 0.795),
	"cldkt-f":    claimed(0.772, 0.710, 0.775),
	"cldkt-l":    claimed(0.779, 0.719, 0.794),
	"cldkt":      claimed(0.831, 0.743, 0.836),
}

func claimed(on2009, on2015, onStatics float64) map[set]float64 {
	return map[set]float64{assist2009Paper: on2009, assist2015Paper: on2015, staticsPaper: onStatics}
}

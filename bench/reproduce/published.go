package main

// published is the best test AUC that others report. Their splits are not ours.
var published = map[set]string{
	assist2009:      "0.791 AKT",
	assist2009Paper: "0.835 AKT; 0.831 the paper",
	assist2015:      "0.73",
	assist2015Paper: "0.743 the paper",
	statics:         "0.831 AKT",
	staticsPaper:    "0.836 the paper",
	assist2017:      "0.770 AKT; 0.812 LPKT, with times",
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
	asPublished:  claimed(0.831, 0.743, 0.836),
}

func claimed(on2009, on2015, onStatics float64) map[set]float64 {
	return map[set]float64{assist2009Paper: on2009, assist2015Paper: on2015, staticsPaper: onStatics}
}

// elsewhere is what pyKT's tables give, and for logistic Gervet et al.'s. Their splits are not ours.
var elsewhere = map[string]map[set]float64{
	"logistic": {assist2009: 0.772}, "deep-irt": {assist2009: 0.747}, "sakt": {assist2009: 0.725},
	"simplekt": {assist2009: 0.774},
}

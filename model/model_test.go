package model

import (
	"slices"
	"strings"
	"testing"

	"cldkt-gpu/data"
)

func TestOnlyItemsCommonInTrainingGetEmbeddings(t *testing.T) {
	text := "user_id,item_id,skill_id,correct\n" + strings.Repeat("ann,rare,s,0\n", commonAnswers-1) +
		strings.Repeat("ann,common,s,1\n", commonAnswers) + "bob,rare,s,1\nbob,unseen,s,1\nbob,common,s,0\n"
	log, err := data.ReadFrom("log", strings.NewReader(text), data.Options{})
	if err != nil {
		t.Fatal(err)
	}
	config, _ := Configure(Default, SizeOf(log), nil)
	m, err := New(config, log, []int32{0})
	if err != nil {
		t.Fatal(err)
	}
	encoder, err := m.Fit(log, []int32{0})
	if err != nil {
		t.Fatal(err)
	}
	bob := encoder.Encode([]int32{1})
	if items, common := bob.Columns[ItemColumn].Keys, bob.Columns[CommonItemColumn].Keys; !slices.Equal(items, []int32{1, -1, 0}) || !slices.Equal(common, []int32{-1, -1, 0}) {
		t.Errorf("items %v, of which common %v", items, common)
	}
}

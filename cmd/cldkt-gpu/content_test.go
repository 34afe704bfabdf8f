package main

import (
	"strings"
	"testing"

	"cldkt-gpu/model"
)

func TestEveryModelGivesItemsAndSkills(t *testing.T) {
	besideTinyLog(t)
	for _, name := range model.Names() {
		stdoutOf(t, strings.Fields("train log.csv --epochs 1 --members 1 --model "+name+" --out "+name)...)
		items := csvRows(t, stdoutOf(t, "items", name, "log.csv"))
		skills := csvRows(t, stdoutOf(t, "skills", name, "log.csv"))
		if strings.Join(items[0], " ") != "item_id skill_id difficulty answers right learners" || items[1][2] == "" ||
			strings.Join(skills[0],
				" ") != "skill_id difficulty answers right learners mastery_fresh mastery_faded half_life_days" {
			t.Errorf("%s: %v and %v", name, items[:2], skills[:2])
		}
		if fades, known := map[string]bool{"cldkt-plus": true, "akt": false, "bkt": false}[name]; known &&
			fades != (skills[1][5] != "") {
			t.Errorf("%s: %v", name, skills[1])
		}
	}
	putFile(t, "new.csv", tinyLog(100, 5))
	expectRefusal(t, "name its training log", "items", "bkt", "new.csv")
}

package main

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"cldkt-gpu/model"
)

func TestASettingThatAModelLacksIsRefused(t *testing.T) {
	besideTinyLog(t)
	for _, line := range []string{
		"train --model dkt --tilt 1", "train --model dkt --slots 4", "train --model logistic --dim 8",
		"train --model bkt --dropout 0.1", "train --forget 1", "sweep --model dkt --tilt 0,1",
		"sweep --model akt --slots 1..4", "compare --models dkt,akt --tilt 1", "compare --models cldkt-plus,dkt:tilt=1",
	} {
		expectRefusal(t, "setting \"", strings.Fields(line+" log.csv")...)
	}
	var result struct {
		Models []struct{ Config map[string]any }
	}
	line := "compare log.csv --models bkt,cldkt-plus --forget 1 --tilt 0.5 --dim 4 --epochs 1 --fold 1 --json"
	succeed(t, json.Unmarshal([]byte(stdoutOf(t, strings.Fields(line)...)), &result))
	for _, m := range result.Models {
		own, value, other := "tilt", 0.5, "forget"
		if m.Config["model"] == "bkt" {
			own, value, other = "forget", 1, "tilt"
		}
		if m.Config[own] != value || m.Config[other] != nil {
			t.Errorf("%v", m.Config)
		}
	}
}

// A setting that a model has is worth sweeping only if it changes the model.
func TestEverySizeAndOwnSettingChangesItsModel(t *testing.T) {
	if testing.Short() {
		t.Skip("it trains some forty models")
	}
	besideTinyLog(t)
	putFile(t, "new.csv", tinyLog(100, 1))
	for _, name := range model.Names() {
		definition, err := model.Lookup(name)
		succeed(t, err)
		predictions := func(flags string) string {
			stdoutOf(t, strings.Fields("train log.csv --epochs 1 --members 1 --overwrite --out run --model "+
				name+flags)...)
			return stdoutOf(t, "predict", "run", "new.csv")
		}
		usual := predictions("")
		changes := map[string]float64{"dim": 4, "slots": 3, "dropout": 0.5, "tilt": 2, "forget": 1}
		for setting, value := range definition.Among(changes) {
			if text, _ := json.Marshal(value); predictions(" --"+setting+" "+string(text)) == usual {
				t.Errorf("--%s makes no difference to %s", setting, name)
			}
		}
	}
}

func TestEventsAreLinesOfJSON(t *testing.T) {
	besideTinyLog(t)
	t.Setenv(eventsVariable, "json")
	var said strings.Builder
	succeed(t, run(t.Context(), quickRun("--out run --resume"), io.Discard, &said))
	kinds := map[kind]bool{}
	for line := range strings.Lines(said.String()) {
		var event struct {
			Kind kind
			Text string
		}
		succeed(t, json.Unmarshal([]byte(line), &event))
		kinds[event.Kind] = event.Text != ""
	}
	for _, k := range []kind{aboutData, aboutDevice, aNote, aboutProgress, aboutReport} {
		if !kinds[k] {
			t.Errorf("no %s event in\n%s", k, &said)
		}
	}
}

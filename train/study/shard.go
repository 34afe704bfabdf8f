package study

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"cldkt-gpu/internal/atomicfile"
	"cldkt-gpu/internal/option"
)

const maxShards = 10_000

// Shard is every Count-th run of a study. Index 0 and Index Count are the same shard, so a job array
// may count from either 0 or 1.
type Shard struct{ Index, Count int }

// ParseShard reads I/N.
func ParseShard(text string) (Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(before))
	count, countErr := strconv.Atoi(strings.TrimSpace(after))
	if indexErr != nil || countErr != nil || count < 1 || count > maxShards || index < 0 || index > count {
		return Shard{}, fmt.Errorf("a shard is I/N, with N from 1 to %d and I from 0 to N-1 or from 1 to N, not %q",
			maxShards, text)
	}
	return Shard{index, count}, nil
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Of returns the shard's share of a study's runs.
func (s Shard) Of(runs []*Run) (share []*Run) {
	for i := s.Index % s.Count; i < len(runs); i += s.Count {
		share = append(share, runs[i])
	}
	return share
}

// shardNote is what a shard leaves in the folder, so that a merge can name the ones that failed.
type shardNote struct {
	Shard
	Started time.Time
	Error   string
}

func (k *Keeper) notesFolder(runs []*Run) string {
	hash := sha256.New()
	for _, run := range runs {
		fmt.Fprintln(hash, filepath.Base(run.folder))
	}
	return filepath.Join(k.Path, "shards", fmt.Sprintf("%x", hash.Sum(nil)[:10]))
}

// CompleteShard is Complete for one shard of these runs.
func (k *Keeper) CompleteShard(ctx context.Context, runs []*Run, shard Shard) error {
	if err := k.place(runs...); err != nil {
		return err
	}
	folder, note := k.notesFolder(runs), shardNote{Shard: shard, Started: time.Now()}
	write := func() error {
		text, err := json.Marshal(note)
		if err != nil {
			return err
		}
		return atomicfile.Write(filepath.Join(folder, fmt.Sprintf("%d-of-%d.json", shard.Index%shard.Count,
			shard.Count)), text)
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	if err := write(); err != nil {
		return err
	}
	if err := k.Complete(ctx, shard.Of(runs)); err != nil {
		note.Error = err.Error()
		return errors.Join(fmt.Errorf("shard %v: %w", shard, err), write())
	}
	return nil
}

// Merge gives every run its stored result, or names the shards that are unfinished.
func (k *Keeper) Merge(runs []*Run) error {
	if err := k.Load(runs); err != nil {
		return err
	}
	missing := len(Missing(runs))
	if missing == 0 {
		return nil
	}
	text := fmt.Sprintf("%d of %d runs are not in %s", missing, len(runs), k.Path)
	notes := readNotes(k.notesFolder(runs))
	if len(notes) == 0 {
		return option.Errorf("%s, and no shard of this study has started there: give the merge the same data, "+
			"settings and {Out} as the shards", text)
	}
	count := slices.MaxFunc(notes, func(a, b shardNote) int { return a.Started.Compare(b.Started) }).Count
	first := 0
	if slices.ContainsFunc(notes, func(n shardNote) bool { return n.Shard == Shard{count, count} }) {
		first = 1
	}
	for index := first; index < first+count; index++ {
		shard := Shard{index, count}
		if len(Missing(shard.Of(runs))) > 0 {
			text += "\n  " + describeUnfinished(shard, notes)
		}
	}
	return option.Errorf("%s\nrun each again with {Shard}, or leave out {Merge} to do the rest here", text)
}

func describeUnfinished(shard Shard, notes []shardNote) string {
	i := slices.IndexFunc(notes, func(n shardNote) bool {
		return n.Count == shard.Count && (n.Index-shard.Index)%n.Count == 0
	})
	switch {
	case i < 0 && shard.Index == 0:
		return fmt.Sprintf("shard %v (%v if you count from 1) has not started", shard, Shard{shard.Count, shard.Count})
	case i < 0:
		return fmt.Sprintf("shard %v has not started", shard)
	case notes[i].Error != "":
		return fmt.Sprintf("shard %v failed: %s", notes[i].Shard, notes[i].Error)
	default:
		return fmt.Sprintf("shard %v is still running, or was killed", notes[i].Shard)
	}
}

// readNotes skips what it cannot read: notes only word a message.
func readNotes(folder string) (notes []shardNote) {
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		var note shardNote
		text, err := os.ReadFile(filepath.Join(folder, file.Name()))
		if err == nil && json.Unmarshal(text, &note) == nil && note.Count > 0 && note.Count <= maxShards {
			notes = append(notes, note)
		}
	}
	return notes
}

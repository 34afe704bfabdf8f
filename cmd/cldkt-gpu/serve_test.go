//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// startServer returns a server process on a free port of loopback, and the address of its learners.
func startServer(t *testing.T, args ...string) (*exec.Cmd, string) {
	server := asProcess(t, append([]string{"serve", "run", "--listen", "127.0.0.1:0"}, args...)...)
	stderr, err := server.StderrPipe()
	if err != nil || server.Start() != nil {
		t.Fatal("cannot start the server", err)
	}
	lines, said := bufio.NewScanner(stderr), ""
	for lines.Scan() {
		if url := regexp.MustCompile(`http://\S+`).FindString(lines.Text()); url != "" {
			return server, url + "/v1/learners/"
		}
		said += lines.Text()
	}
	t.Fatal("the server did not start:", said)
	return nil, ""
}

// storedIDs counts the answers with each id in a learner's history.
func storedIDs(t *testing.T, url string) map[string]int {
	response, err := http.Get(url + "/answers")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var reply struct {
		History []struct {
			ID string `json:"answer_id"`
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		t.Fatal(err)
	}
	ids := map[string]int{}
	for _, answer := range reply.History {
		ids[answer.ID]++
	}
	return ids
}

func TestNoAcknowledgedAnswerIsLostInTwentyKills(t *testing.T) {
	inTrainedFolder(t)
	const kills = 20
	var acknowledged [4]int // by client, each with a learner of its own
	for round := 0; ; round++ {
		server, url := startServer(t)
		for client, count := range acknowledged {
			ids := storedIDs(t, url+fmt.Sprint(client))
			for id := range count {
				if ids[fmt.Sprint(id)] != 1 {
					t.Fatalf("after %d kills, answer %d of learner %d is stored %d times", round, id, client, ids[fmt.Sprint(id)])
				}
			}
		}
		if round == kills {
			if err := server.Process.Signal(syscall.SIGTERM); err != nil || server.Wait() != nil {
				t.Errorf("SIGTERM gave %v", server.ProcessState)
			}
			return
		}
		var clients sync.WaitGroup
		kill := sync.OnceFunc(func() {
			time.AfterFunc(time.Duration(round)*time.Millisecond, func() { _ = server.Process.Kill() })
		})
		for client := range acknowledged {
			// An answer that a kill cuts short is sent again in the next round.
			clients.Go(func() {
				defer kill()
				for ; postAnswer(t, url+fmt.Sprint(client), acknowledged[client]); acknowledged[client]++ {
					kill()
				}
			})
		}
		clients.Wait()
		_ = server.Wait()
		if total := acknowledged[0] + acknowledged[1] + acknowledged[2] + acknowledged[3]; total <= round {
			t.Fatalf("only %d answers were acknowledged in %d rounds", total, round+1)
		}
	}
}

func postAnswer(t *testing.T, url string, id int) bool {
	response, err := http.Post(url+"/answers", "application/json", strings.NewReader(fmt.Sprintf(`{"answer_id":%d,"skill_ids":["s0"],"correct":true}`, id)))
	if err != nil {
		return false
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Error(response.Status)
	}
	return response.StatusCode == http.StatusOK
}

func TestServeImportsALogOnce(t *testing.T) {
	inTrainedFolder(t)
	succeed(t, os.Rename("course.csv", "a,b.csv"))
	for range 2 {
		server, url := startServer(t, "--import", "a,b.csv", "--import", "small.csv", "--threads", "1")
		if got := storedIDs(t, url+"u3")[""]; got != 40 {
			t.Errorf("%d answers, want 40", got)
		}
		_ = server.Process.Kill()
		_ = server.Wait()
	}
}

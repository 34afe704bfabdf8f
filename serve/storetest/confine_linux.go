package storetest

import (
	"os"
	"os/exec"
	"syscall"
)

const nobody = 65534

// confine makes a program end with the tests, and keeps it from running as root, which PostgreSQL refuses.
func confine(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() != 0 {
		return nil
	}
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	return os.Chown(cmd.Dir, nobody, nobody)
}

package session_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/codec/session"
)

const renaming, cleaningUp = "replacing the file", "removing the backup"

// repairSteps returns the names of a repair's steps, and the index of the step that renames the file.
func repairSteps(t *testing.T) (steps []string, rename int) {
	t.Helper()
	_, err := session.RepairWith(t.Context(), writeSession(t, tornSession), func(step string) error {
		steps = append(steps, step)
		return nil
	})
	require.NoError(t, err)
	require.Equal(t, []string{
		"writing", "syncing", "saving the dropped lines", "writing", "syncing", "saving the backup", renaming, "syncing the folder", cleaningUp,
	}, steps)
	return steps, slices.Index(steps, renaming)
}

// atStep returns a hook for RepairWith that calls act just before step n.
func atStep(n int, act func() error) func(string) error {
	return func(string) error {
		n--
		if n == -1 {
			return act()
		}
		return nil
	}
}

func TestAFailedStepLeavesAWholeFile(t *testing.T) {
	steps, rename := repairSteps(t)
	for i, step := range steps {
		t.Run(fmt.Sprint(i, " ", step), func(t *testing.T) {
			path, failure := writeSession(t, tornSession), syscall.ENOSPC
			if i >= rename {
				failure = syscall.EACCES
			}
			require.NoError(t, os.WriteFile(path+".dropped", []byte("earlier\n"), 0o600))
			report, err := session.RepairWith(t.Context(), path, atStep(i, func() error { return failure }))
			if step == cleaningUp {
				require.NoError(t, err)
			} else {
				require.ErrorIs(t, err, failure)
			}
			assert.Equal(t, i > rename, report.Repaired)
			assert.Equal(t, map[bool]string{false: tornSession, true: mended}[i > rename], onDisk(t, path))
			left := []string{path + ".dropped"}
			if i >= rename {
				assert.Equal(t, tornSession, onDisk(t, report.Backup))
				left = append(left, report.Backup)
			}
			assert.ElementsMatch(t, left, siblings(t, path))

			mend(t, path, session.RepairOptions{})
			assert.Equal(t, mended, onDisk(t, path))
			assert.Equal(t, file("earlier", tornLine), onDisk(t, path+".dropped"), "the line is saved once")
		})
	}
}

func TestAKilledRepairLeavesAWholeFile(t *testing.T) {
	const pathVar, stepVar = "TURNWASH_TEST_KILL_PATH", "TURNWASH_TEST_KILL_STEP"
	if n, err := strconv.Atoi(os.Getenv(stepVar)); err == nil {
		_, err := session.RepairWith(t.Context(), os.Getenv(pathVar), atStep(n, func() error {
			self, _ := os.FindProcess(os.Getpid())
			fmt.Print("killed")
			require.NoError(t, self.Kill())
			select {}
		}))
		t.Fatal("the process lived on", err)
	}
	steps, rename := repairSteps(t)
	for i, step := range steps {
		path := writeSession(t, tornSession)
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), pathVar+"="+path, stepVar+"="+strconv.Itoa(i))
		out, err := child.Output()
		require.Error(t, err)
		require.Equal(t, "killed", string(out))
		assert.Equal(t, map[bool]string{false: tornSession, true: mended}[i > rename], onDisk(t, path), step)

		mend(t, path, session.RepairOptions{})
		assert.Equal(t, mended, onDisk(t, path), step)
		assert.Contains(t, onDisk(t, path+".dropped"), tornLine, step)
	}
}

func TestRepairLosesNothingThatIsWrittenMeanwhile(t *testing.T) {
	steps, rename := repairSteps(t)
	late := file(said("d", "c"))
	for i, step := range steps[:len(steps)-1] {
		t.Run(fmt.Sprint(i, " ", step), func(t *testing.T) {
			path := writeSession(t, tornSession)
			agent, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
			require.NoError(t, err)
			defer agent.Close()
			report, err := session.RepairWith(t.Context(), path, atStep(i, func() error {
				_, err := agent.WriteString(late)
				return err
			}))
			require.ErrorIs(t, err, session.ErrChanged)
			if i > rename {
				assert.Equal(t, tornSession+late, onDisk(t, report.Backup))
				return
			}
			assert.Equal(t, tornSession+late, onDisk(t, path))
			assert.Empty(t, siblings(t, path))
		})
	}
}

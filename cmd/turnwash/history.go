package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider"
)

func historyCommand() *cobra.Command {
	var asJSON, full bool
	cmd := &cobra.Command{
		Use:   "history [flags] FILE|ID",
		Short: "Show a session as a person should see it",
		Long: `History shows the active branch of a session, without the runtime context that was
stored in it. Reasoning, arguments and tool output are cut short unless --full is given.`,
		Example: `  turnwash history session.jsonl | less
  turnwash history --json session.jsonl | jq -r .role`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, err := openInput(cmd, args[0])
			if err != nil {
				return err
			}
			defer in.Close()
			s, err := session.Open(cmd.Context(), in.Session(func(int) {}), 0)
			if err != nil {
				return named(in.Name, err)
			}
			printRemarks(cmd, in.Name, s.Remarks())
			run := codec.Run{Chain: provider.Display(), OnChange: func(c chain.Change) {
				if c.Message < 0 { // the change is about a line that could not be read
					tell(cmd, in.Name, c)
				}
			}}
			if out := cmd.OutOrStdout(); asJSON {
				err = s.Rewrite(cmd.Context(), escapingWriter{out}, run, session.View{})
			} else {
				err = s.Stream(cmd.Context(), &historyPrinter{out: bufio.NewWriter(out), full: full}, run, session.View{})
			}
			return named(in.Name, errors.Join(err, s.Close()))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the messages as JSON, one on each line")
	cmd.Flags().BoolVar(&full, "full", false, "cut nothing short")
	return cmd
}

// A historyPrinter prints each turn as a heading at the margin, with its content indented, so that
// text in a message cannot pass for the heading of another turn.
type historyPrinter struct {
	out     *bufio.Writer
	full    bool
	started bool
}

func (p *historyPrinter) ServeTurn(t *chain.Turn) error {
	if p.started {
		fmt.Fprintln(p.out)
	}
	p.started = true
	fmt.Fprintln(p.out, strings.Join(strings.Fields(printable(heading(t))), " "))
	p.print("", t.Member("summary").String(), false)
	p.print("$ ", t.Member("command").String(), false)
	p.print("", t.Member("output").String(), true)
	for b := range t.Blocks() {
		switch b.Kind() {
		case chain.Text:
			p.print("", b.Text().String(), t.Role() == chain.Result || t.Member("role").Is("system"))
		case chain.Thinking:
			p.print("(thinking) ", b.Text().String(), true)
		case chain.Call:
			p.print("→ ", b.Name().String()+" "+b.Arguments().String(), true)
		case chain.Image:
			p.print("", "["+cmp.Or(b.Name().String(), "image")+"]", false)
		case chain.Compaction:
			p.print("", "[an encrypted summary of the earlier conversation]", false)
		default:
			p.print("", "["+b.Member("type").String()+"]", false)
		}
	}
	p.print("! ", t.Member("errorMessage").String(), true)
	_, err := p.out.Write(nil) // a bufio.Writer returns the error of any earlier write
	return err
}

func (p *historyPrinter) End() error { return p.out.Flush() }

// headings has the roles whose heading is a fixed text.
var headings = map[string]string{
	"user": "User", "system": "System prompt or tools", "bashExecution": "Shell",
	"compactionSummary": "Summary of the earlier conversation", "branchSummary": "Summary of a side branch",
}

func heading(t *chain.Turn) string {
	role := t.Member("role").String()
	name := cmp.Or(headings[role], "Note "+cmp.Or(t.Member("customType").String(), role))
	switch {
	case role == "user" && t.Member("provenance.kind").Is("inter_session"):
		name = "Another session"
	case role == "user" && t.Facts().Summary:
		name = headings["compactionSummary"]
	case role == "assistant":
		name = "Assistant " + t.Member("model").String()
	case role == "toolResult":
		name = "Result of " + cmp.Or(t.Name().String(), "a tool")
	}
	if facts := t.Facts(); facts.Failed || facts.Stop == chain.StopError {
		name += " (failed)"
	} else if facts.Stop == chain.StopAborted {
		name += " (aborted)"
	}
	millis, err := strconv.ParseInt(t.Member("timestamp").String(), 10, 64)
	if err == nil && t.Role() != chain.Result {
		name += " · " + time.UnixMilli(millis).UTC().Format("2006-01-02 15:04 UTC")
	}
	return name
}

func (p *historyPrinter) print(prefix, text string, shorten bool) {
	const maxLines, maxRunes = 6, 160
	if strings.TrimSpace(text) == "" {
		return
	}
	shorten = shorten && !p.full
	lines := strings.Split(printable(prefix+strings.Trim(text, "\r\n")), "\n")
	if shorten && len(lines) > maxLines+1 {
		lines = append(lines[:maxLines], "… "+count(len(lines)-maxLines, "more line"))
	}
	for _, line := range lines {
		if runes := []rune(line); shorten && len(runes) > maxRunes {
			line = string(runes[:maxRunes]) + "…"
		}
		fmt.Fprintln(p.out, strings.TrimRight("    "+line, " "))
	}
}

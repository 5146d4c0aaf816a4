package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

func explainCommand() *cobra.Command {
	var status int
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "explain [flags] REQUEST ERROR",
		Short: "Say what a provider's error means, and what turnwash would try",
		Long: `Explain reads a request and the error that a provider gave for it. It says what the
error is about, which message it means, and what turnwash would try. It sends nothing.

ERROR is a file with the response's body or a line from a log, and either file may be -.
It exits with 1 if turnwash has nothing to try.`,
		Example: `  turnwash explain request.json error.json
  pbpaste | turnwash explain --url https://api.anthropic.com/v1/messages request.json -`,
		Args: cobra.ExactArgs(2),
	}
	bindJob(cmd, func(job job, args []string) error { return explain(job, args[0], args[1], status, asJSON) })
	cmd.Flags().IntVar(&status, "status", 0, "the response's HTTP `status` (default: the one that ERROR states, or 400)")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one line of JSON")
	return cmd
}

// explain reads both files. If status is 0, it looks for one in the text of the error.
func explain(job job, requestPath, errorPath string, status int, asJSON bool) error {
	if requestPath == "-" && errorPath == "-" {
		return errors.New("only one of REQUEST and ERROR can be standard input")
	}
	body, err := readFile(job.cmd, requestPath, job.maxBytes, true)
	if err != nil {
		return err
	}
	failure, err := readFile(job.cmd, errorPath, job.maxBytes, false)
	if err != nil {
		return err
	}
	statedStatus := regexp.MustCompile(`(?i)(?:^|HTTP/[\d.]+|(?:status|code|error)\w*"?[:=]?)\s*([45]\d\d)\b`)
	if stated := statedStatus.FindSubmatch(failure); status == 0 && stated != nil {
		status, _ = strconv.Atoi(string(stated[1]))
	}
	status = cmp.Or(status, http.StatusBadRequest)
	e, err := provider.Explain(job.cmd.Context(), body, job.target, status, failure, job.opts...)
	switch {
	case err != nil:
		return named(requestPath, err)
	case asJSON:
		err = printJSON(job.cmd.OutOrStdout(), e)
	default:
		err = printExplanation(job.cmd.OutOrStdout(), e)
	}
	if err == nil && e.Cure == provider.NoCure {
		return exitFound
	}
	return err
}

var cures = map[provider.Cure]string{
	provider.NoCure:         "no: the caller gets this refusal as it is",
	provider.CuredByPreset:  "it would remove this fault, with no flag: fix, the proxy and the transport all do",
	provider.CuredByRetry:   "it would try, with no flag: the proxy and the transport both retry",
	provider.CuredByRecover: "it would try, with --recover (provider.WithRecovery)",
	provider.CuredByFit:     "it would try, with --fit (provider.WithFit), by cutting the oldest parts",
}

func printExplanation(w io.Writer, e provider.Explanation) error {
	place := "the error names none"
	if r := e.Refusal; r.Message >= 0 {
		place = chain.Place{Message: int32(r.Message), Block: int32(r.Block)}.String() + " (counted from 0)"
	}
	_, err := fmt.Fprintf(w, "target:  %s\nrefusal: %s (status %d)\nplace:   %s\nmended:  %s\n",
		describeTarget(e.Report.Target), e.Refusal.Kind, e.Refusal.Status, place, cures[e.Cure])
	if steps := e.Report.Steps; steps != nil {
		names := oneLine(strings.Join(steps, ", "))
		fmt.Fprintf(w, "change:  %s; only the provider's answer can tell whether that is enough\n", names)
	}
	const shown = 10
	changes := slices.Compact(e.Report.Changes)
	for _, c := range changes[:min(len(changes), shown)] {
		fmt.Fprintf(w, "  %v\n", c)
	}
	if len(changes) > shown {
		fmt.Fprintf(w, "  and %s\n", count(len(changes)-shown, "more change"))
	}
	return err
}

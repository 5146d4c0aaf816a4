package main

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/cmd/turnwash/internal/config"
	"github.com/turnwash/turnwash/provider"
)

func replayCommand() *cobra.Command {
	var intoPath, prompt, from, fromModel string
	cmd := &cobra.Command{
		Use:   "replay --url URL [flags] FILE|ID|-",
		Short: "Print a conversation as the request body of any API",
		Long: `Replay prints the request that continues a conversation with a target, whatever API
and models it was held with. The input is a session, a request of any API, or a list
of messages. It sends nothing.`,
		Example: `  turnwash replay --url https://api.openai.com/v1/responses --model gpt-5.2 session.jsonl
  turnwash replay --url https://api.anthropic.com/v1/messages --into tools.json --prompt "Go on." session.jsonl`,
		Args: cobra.ExactArgs(1),
	}
	bindJob(cmd, func(job job, args []string) error {
		if job.noAPI != nil {
			return job.noAPI
		}
		if job.target.API == "" && job.target.Provider == "" {
			return errors.New("replay needs a target: give --url")
		}
		fromURL := config.Complete(provider.Target{}, cmd.Flag("url").Value.String())
		next := provider.Continuation{Prompt: prompt, ModelInURL: fromURL.Model != ""}
		if next.From = (provider.Target{API: provider.API(from), Model: fromModel}); from != "" && !next.From.API.Known() {
			return errors.New("--from must be one of " + config.APINames)
		}
		if intoPath != "" {
			var err error
			if next.Into, err = readFile(cmd, intoPath, job.maxBytes, true); err != nil {
				return err
			}
		}
		return replay(job, args[0], next)
	})
	cmd.Flags().StringVar(&intoPath, "into", "", "a `file` with the rest of the body, such as the system prompt and tools")
	cmd.Flags().StringVar(&prompt, "prompt", "", "the next user turn")
	cmd.Flags().StringVar(&from, "from", "", "the `API` of a request or list, where its shape leaves doubt")
	cmd.Flags().StringVar(&fromModel, "from-model", "", "the `model` of an input that names none, to keep its reasoning")
	return cmd
}

func replay(job job, path string, next provider.Continuation) error {
	cmd := job.cmd
	in, err := openInput(cmd, path)
	if err != nil {
		return err
	}
	defer in.Close()
	changes, leftOut := new(tally), make(map[string]int)
	job.onChange = func(c chain.Change) {
		changes.add(c)
		isLoss := c.Action == chain.Dropped || c.Action == chain.Converted && c.Block >= 0 || c.Fix == "leave it out"
		if c.Rule == "replay" && isLoss || c.Rule == "media-count" || c.Rule == "request-size" {
			leftOut[c.Problem]++
		}
	}
	progress, erase := showProgress(cmd.ErrOrStderr(), in.Name)
	body, report, err := provider.Replay(cmd.Context(), nil, in.Session(progress), job.target, next, job.options()...)
	erase()
	if errors.As(err, new(*provider.TargetError)) && report.Target.Model == "" {
		return fmt.Errorf("%w: give --model", err)
	} else if err != nil {
		return named(in.Name, err)
	}
	if _, err := cmd.OutOrStdout().Write(append(bytes.TrimRight(body, "\n"), '\n')); err != nil {
		return err
	}
	printRemarks(cmd, in.Name, report.Remarks)
	for _, problem := range slices.Sorted(maps.Keys(leftOut)) {
		tell(cmd, in.Name, "warning: "+count(leftOut[problem], "part")+" left out: "+problem)
	}
	tell(cmd, in.Name, changes.summary(report))
	return nil
}

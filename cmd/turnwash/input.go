package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/turnwash/turnwash/cmd/turnwash/internal/config"
	"github.com/turnwash/turnwash/cmd/turnwash/internal/input"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider"
)

// openInput opens a file, a session by its id, or standard input if the name is "-".
func openInput(cmd *cobra.Command, name string) (*input.Input, error) {
	stored, err := input.LookupOne(cmd.Context(), name)
	if err != nil {
		return nil, err
	}
	return input.Open(cmd.Context(), stored, cmd.InOrStdin())
}

// readFile returns the contents of a file or of standard input. If isJSON, they must be valid.
func readFile(cmd *cobra.Command, path string, limit int, isJSON bool) ([]byte, error) {
	in, err := input.Open(cmd.Context(), session.Stored{Path: path}, cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	defer in.Close()
	data, err := in.ReadAll(limit)
	if err == nil && isJSON {
		err = input.WithLineAndColumn(data, input.CheckSyntax(data))
	}
	return data, named(in.Name, err)
}

func pathsOrStdin(args []string) []string {
	if len(args) == 0 {
		return []string{"-"}
	}
	return args
}

// named adds the input's name to an error, and a hint if a flag would avoid the error. Nil stays nil.
func named(name string, err error) error {
	var limit *codec.LimitError
	switch {
	case err == nil:
		return nil
	case errors.As(err, new(*provider.TargetError)):
		return fmt.Errorf("%s: %w: give --url, or --api with one of %s", name, err, config.APINames)
	case errors.As(err, new(*provider.FormError)):
		return fmt.Errorf("%s: %w (turnwash replay)", name, err)
	case errors.As(err, &limit) && limit.Of == "":
		return fmt.Errorf("%s: %w (see --max-bytes)", name, err)
	}
	return fmt.Errorf("%s: %w", name, err)
}

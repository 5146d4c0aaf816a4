package raster

import (
	"context"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// inParallel does n pieces of work, and starts none after the context has ended.
func inParallel(ctx context.Context, n int, work func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() (err error) {
			defer recoverInto(&err)
			if err := ctx.Err(); err != nil {
				return err
			}
			return work(i)
		})
	}
	return group.Wait()
}

// recoverInto is deferred around other people's codecs.
func recoverInto(err *error) {
	if failure := recover(); failure != nil {
		*err = fmt.Errorf("the codec panicked: %v", failure)
	}
}

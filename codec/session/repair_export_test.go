package session

import "context"

// RepairWith is [Repair] with a hook that runs ahead of each step that writes.
func RepairWith(ctx context.Context, path string, before func(step string) error) (RepairReport, error) {
	return repair(ctx, path, RepairOptions{}, before)
}

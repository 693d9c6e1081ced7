package checkout

import "context"

// Lend lends another copy of a repository the packages that are installed in the user's. prefix is their folder's place in it.
func Lend(ctx context.Context, from, to, prefix string) error {
	return loan{from: from, to: to}.all(ctx, prefix)
}

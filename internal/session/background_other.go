//go:build !unix

package session

func stayAliveInBackground() {}

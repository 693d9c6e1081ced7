//go:build !unix

package main

func stayAliveInBackground() {}

package config

import "strings"

var channelNames []string

// RegisterChannels says which names `channels` may hold. It is for an init function. Until then, any word will do.
func RegisterChannels(names []string) { channelNames = names }

// choices returns the words that the setting may be, or none if it is free.
func (s setting) choices() []string {
	if words := s.tag.Get("oneof"); words != "$channels" {
		return strings.Fields(words)
	}
	return channelNames
}

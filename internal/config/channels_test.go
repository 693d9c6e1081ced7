package config

func init() { RegisterChannels([]string{"screen", "cdp", "hooks", "acp", "cloud"}) }

package main

import (
	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/internal/link"
	"github.com/autocursor/autocursor/vision"
)

func newRead(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "read IMAGE",
		Short: "Read a screenshot of Cursor",
		Long:  "Read a screenshot of Cursor: the whole screen, its window or its chat, as PNG, JPEG or WebP.",
		Args:  between(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := a.loadConfig()
			if err != nil {
				return err
			}
			img, err := vision.DecodeFile(args[0])
			if err != nil {
				return badInput(err)
			}
			eyes, err := link.OpenEyes(cfg)
			if err != nil {
				return badInput(err)
			}
			reading, err := eyes.Reader.Read(cmd.Context(), vision.Frame{Image: img})
			if err != nil {
				return err
			}
			return a.printState(reading.State(), asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the State as JSON")
	return cmd
}

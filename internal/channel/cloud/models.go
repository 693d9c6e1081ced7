package cloud

import (
	"context"
	"strings"

	"github.com/autocursor/autocursor/cursor"
	api "github.com/autocursor/autocursor/internal/cloud"
)

// listModels gives each model, then its variants as id[setting=value,…], then its other names.
func (c *Channel) listModels(ctx context.Context) (choices []cursor.Choice, err error) {
	models, err := c.opts.API.Models(ctx)
	for _, m := range models {
		choices = append(choices, cursor.Choice{ID: m.ID, Label: m.DisplayName})
		for _, v := range m.Variants {
			if len(v.Params) > 0 {
				choices = append(choices, cursor.Choice{ID: modelID(api.ModelChoice{ID: m.ID, Params: v.Params}), Label: m.DisplayName})
			}
		}
		for _, alias := range m.Aliases {
			choices = append(choices, cursor.Choice{ID: m.ID, Label: alias})
		}
	}
	return choices, err
}

func modelID(m api.ModelChoice) string {
	if len(m.Params) == 0 {
		return m.ID
	}
	settings := make([]string, len(m.Params))
	for i, p := range m.Params {
		settings[i] = p.ID + "=" + p.Value
	}
	return m.ID + "[" + strings.Join(settings, ",") + "]"
}

func modelChoice(id string) api.ModelChoice {
	base, settings, _ := strings.Cut(strings.TrimSuffix(id, "]"), "[")
	m := api.ModelChoice{ID: base}
	for setting := range strings.SplitSeq(settings, ",") {
		if key, value, ok := strings.Cut(setting, "="); ok {
			m.Params = append(m.Params, api.Param{ID: key, Value: value})
		}
	}
	return m
}

package config

import (
	"bytes"
	"encoding/json"
	"net/url"
	"reflect"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/autocursor/autocursor/regions"
)

// Settings returns the settings in force, to be marshalled as JSON or YAML. They
// have config.yaml's names and order. Beside them are file, file_exists, warnings,
// and keys, which holds each key masked and says where it came from.
func (c *Config) Settings() any {
	inForce := *c
	inForce.Notify.Webhooks = c.maskedWebhooks()
	inForce.Vision.Reader = "ocr"
	if e, ok := c.VisionEndpoint(); ok {
		inForce.Vision = Vision{"model", e.Provider, e.Model, e.BaseURL, c.Vision.Languages}
	}
	if e, ok := c.LLMEndpoint(); ok {
		inForce.LLM = LLM{e.Provider, e.Model, e.BaseURL}
	}
	keys := table{}
	for _, names := range keyVariables() {
		if k, ok := c.credential(names.key); ok {
			keys = append(keys, row{k.name, table{{"value", masked(k.value)}, {"source", k.from}}})
		}
	}
	all := append(table{{"file", c.Path}, {"file_exists", c.Exists}}, tableOf(reflect.ValueOf(inForce))...)
	all = append(all, row{"keys", keys})
	if len(c.Warnings) > 0 {
		all = append(all, row{"warnings", c.Warnings})
	}
	return all
}

// masked keeps just enough of a long key to tell it from another.
func masked(key string) string {
	if len(key) < 32 {
		return "****"
	}
	return "****" + key[len(key)-4:]
}

// tableOf leaves out the texts and regions that are not set.
func tableOf(section reflect.Value) table {
	t := table{}
	for _, s := range settingsOf(section) {
		if !s.value.IsZero() || (s.value.Kind() != reflect.String && s.value.Type() != rectType) {
			t = append(t, row{s.name, printable(s.value)})
		}
	}
	return t
}

func printable(v reflect.Value) any {
	switch value := v.Interface().(type) {
	case regions.Rect:
		return printedRegion(value)
	case time.Duration:
		return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(value.String())
	case string:
		if u, err := url.Parse(value); err == nil && u.User != nil {
			u.User = url.User("hidden")
			return u.String()
		}
	}
	switch v.Kind() {
	case reflect.Struct:
		return tableOf(v)
	case reflect.Slice:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = printable(v.Index(i))
		}
		return items
	default:
		return v.Interface()
	}
}

type printedRegion regions.Rect

func (r printedRegion) MarshalYAML() (any, error) { return parseDocument(flowRegion(regions.Rect(r))) }

// table is a map that keeps its order.
type table []row

type row struct {
	name  string
	value any
}

func (t table) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(t))
	for i, r := range t {
		object, err := json.Marshal(map[string]any{r.name: r.value})
		if err != nil {
			return nil, err
		}
		members[i] = object[1 : len(object)-1]
	}
	return []byte("{" + string(bytes.Join(members, []byte(","))) + "}"), nil
}

func (t table) MarshalYAML() (any, error) {
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for _, r := range t {
		var value yaml.Node
		if err := value.Encode(r.value); err != nil {
			return nil, err
		}
		mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: r.name}, &value)
	}
	return mapping, nil
}

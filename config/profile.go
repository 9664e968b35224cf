package config

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Profile is a saved connection. Flags, variables and client files are read
// into the same form, and laid over each other.
type Profile struct {
	// ClientConfig is a client file that is read on every use, so that its
	// secrets stay in one place. The other settings beat it.
	ClientConfig string            `yaml:"client_config,omitempty"`
	Brokers      List              `yaml:"brokers,omitempty"`
	ClientID     string            `yaml:"client_id,omitempty"`
	BrokerMap    map[string]string `yaml:"broker_map,omitempty"`
	TLS          TLS               `yaml:"tls,omitempty"`
	SASL         SASL              `yaml:"sasl,omitempty"`
	Registry     Registry          `yaml:"registry,omitempty"`
	ReadOnly     bool              `yaml:"read_only,omitempty"`
	Color        string            `yaml:"color,omitempty"`
	MaxBytes     string            `yaml:"max_bytes,omitempty"`
	Redact       List              `yaml:"redact,omitempty"`
	Topics       map[string]Topic  `yaml:"topics,omitempty"` // by name or glob
}

// Topic holds the settings of one topic.
type Topic struct {
	TypeFrom    string `yaml:"type_from,omitempty"`
	KeyFormat   string `yaml:"key_format,omitempty"`
	ValueFormat string `yaml:"value_format,omitempty"`
	Partitioner string `yaml:"partitioner,omitempty"`
	Redact      List   `yaml:"redact,omitempty"`
}

// over returns base with everything that p sets replaced.
func (p Profile) over(base Profile) Profile {
	if len(p.Brokers) == 0 {
		p.Brokers = base.Brokers
	}
	p.ClientConfig = cmp.Or(p.ClientConfig, base.ClientConfig)
	p.ClientID = cmp.Or(p.ClientID, base.ClientID)
	p.BrokerMap = union(base.BrokerMap, p.BrokerMap)
	p.TLS = p.TLS.over(base.TLS)
	p.SASL = p.SASL.over(base.SASL)
	p.Registry = p.Registry.over(base.Registry)
	p.ReadOnly = p.ReadOnly || base.ReadOnly
	p.Color = cmp.Or(p.Color, base.Color)
	p.MaxBytes = cmp.Or(p.MaxBytes, base.MaxBytes)
	p.Redact = slices.Concat(base.Redact, p.Redact)
	p.Topics = union(base.Topics, p.Topics)
	return p
}

// union returns a new map in which top's entries beat base's.
func union[V any](base, top map[string]V) map[string]V {
	if len(base)+len(top) == 0 {
		return nil
	}
	both := map[string]V{}
	maps.Copy(both, base)
	maps.Copy(both, top)
	return both
}

// check finds the mistakes that need no file and no network.
func (p Profile) check() error {
	if _, _, err := parseBrokers(p.Brokers); err != nil {
		return err
	}
	for from, to := range p.BrokerMap {
		for _, address := range []string{from, to} {
			if _, _, err := splitAddress(address); err != nil {
				return fmt.Errorf("broker map: %w", err)
			}
		}
	}
	for pattern := range p.Topics {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("topics: %q is neither a name nor a glob", pattern)
		}
	}
	if _, err := mechanismName(p.SASL.Mechanism); err != nil {
		return err
	}
	_, err := p.Registry.splitURL()
	return err
}

func (p *Profile) secrets() []*Secret {
	all := []*Secret{
		&p.SASL.Password, &p.SASL.Token, &p.SASL.OAuth.ClientSecret,
		&p.Registry.Password, &p.Registry.Token, &p.Registry.OAuth.ClientSecret,
	}
	for _, t := range p.tlsSettings() {
		all = append(all, &t.CAPassword, &t.StorePassword, &t.KeyPassword)
	}
	return all
}

func (p *Profile) tlsSettings() []*TLS {
	return []*TLS{&p.TLS, &p.SASL.OAuth.TLS, &p.Registry.TLS, &p.Registry.OAuth.TLS}
}

func (p *Profile) paths() []*string {
	all := []*string{&p.ClientConfig}
	for _, t := range p.tlsSettings() {
		all = append(all, &t.CA, &t.Cert, &t.Key)
	}
	for _, s := range p.secrets() {
		all = append(all, &s.File)
	}
	return all
}

// anchorPaths makes every path absolute, taking relative ones from dir.
func (p *Profile) anchorPaths(dir string) {
	for _, path := range p.paths() {
		*path = anchor(*path, dir)
	}
}

// ExpandHome reads a leading ~/ as a shell would.
func ExpandHome(path string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}

func anchor(path, dir string) string {
	if path = ExpandHome(path); path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Expanded returns the profile with the settings of its client file filled in.
func (p Profile) Expanded() (Profile, error) {
	if p.ClientConfig == "" {
		return p, nil
	}
	base, err := ReadClientFile(p.ClientConfig)
	return p.over(base), err
}

// Masked returns the profile with nothing secret in it, for showing.
func (p Profile) Masked() Profile {
	for _, s := range p.secrets() {
		*s = s.masked()
	}
	p.Registry.URL = p.Registry.maskedURL()
	for _, address := range []*string{&p.SASL.OAuth.TokenURL, &p.Registry.OAuth.TokenURL} {
		*address = maskURL(*address)
	}
	p.Brokers = slices.Clone(p.Brokers)
	for i, address := range p.Brokers {
		p.Brokers[i] = maskURL(address)
	}
	p.Registry.Headers = maps.Clone(p.Registry.Headers)
	for name := range p.Registry.Headers {
		p.Registry.Headers[name] = mask
	}
	return p
}

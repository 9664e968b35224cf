package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// choice is the outcome of laying flags and variables over a profile.
type choice struct {
	profile   string  // the profile in use, if any
	overrides Profile // what flags and variables changed
	settings  Profile
}

// choose applies the order of precedence. Its one rule beyond "flags, then
// variables, then the default profile": credentials go only to the addresses
// saved with them, unless --profile or -F asks for them by name.
func choose(flags Flags, env Environment) (choice, error) {
	asked := flags.Profile != "" || flags.ClientConfig != ""
	var variables Flags
	var err error
	if !asked {
		if variables, err = applicableVariables(flags, env); err != nil {
			return choice{}, err
		}
	}
	c := choice{profile: cmp.Or(flags.Profile, variables.Profile)}
	if c.overrides, err = overlay(flags, variables); err != nil {
		return c, err
	}
	saved, err := c.loadSaved(env)
	if err != nil {
		return c, err
	}
	if !asked {
		if saved, err = c.withhold(saved); err != nil {
			return c, err
		}
	}
	c.settings = c.overrides.over(saved)
	if secrets := env.secrets(); asked {
		c.settings = c.settings.over(secrets)
	} else {
		c.settings = c.overrides.over(secrets).over(saved)
	}
	return c, c.defaultBrokers()
}

// applicableVariables returns the variables that a flag does not overrule.
func applicableVariables(flags Flags, env Environment) (Flags, error) {
	variables, err := env.variables()
	if len(flags.Brokers) > 0 {
		variables.Profile, variables.ClientConfig = "", ""
	}
	if variables.Profile != "" || variables.ClientConfig != "" {
		variables = Flags{Profile: variables.Profile, ClientConfig: variables.ClientConfig}
	}
	return variables, err
}

func overlay(flags, variables Flags) (Profile, error) {
	top, err := flags.Settings()
	if err != nil {
		return top, err
	}
	base, err := variables.settings()
	if err != nil {
		return top, fmt.Errorf("KTRAWL_* variables: %w", err)
	}
	return top.over(base), nil
}

// loadSaved returns the settings of the profile and the client file in use.
func (c *choice) loadSaved(env Environment) (Profile, error) {
	var saved Profile
	if c.profile != "" || (len(c.overrides.Brokers) == 0 && c.overrides.ClientConfig == "") {
		file, err := Load(env)
		if err != nil {
			return saved, err
		}
		if c.profile = cmp.Or(c.profile, file.Default); c.profile != "" {
			if saved, err = file.Profile(c.profile); err != nil {
				return saved, err
			}
		}
	}
	if c.profile != "" && c.overrides.ClientConfig != "" {
		return saved, usagef("give a profile or a client file, not both: `ktrawl profile import` makes a profile of a file")
	}
	saved.ClientConfig = cmp.Or(c.overrides.ClientConfig, saved.ClientConfig)
	return saved.Expanded()
}

// withhold keeps saved credentials from addresses that flags or variables name.
func (c choice) withhold(saved Profile) (Profile, error) {
	if c.overrides.Registry.URL != "" && c.overrides.Registry.URL != saved.Registry.URL {
		saved.Registry = Registry{}
	}
	hasLogin := saved.SASL.Mechanism+saved.SASL.Username != "" || !saved.SASL.Token.IsZero() || saved.SASL.OAuth.TokenURL != ""
	if len(c.overrides.BrokerMap) > 0 && (hasLogin || saved.TLS.hasIdentity()) {
		return saved, usagef("the broker map would send a saved login to another address: add %s if you mean that",
			strings.Join(c.source(), " "))
	}
	return saved, nil
}

func (c *choice) defaultBrokers() error {
	switch {
	case len(splitList(c.settings.Brokers...)) > 0:
	case c.settings.ClientConfig != "":
		return usagef("%s has no bootstrap.servers: add --brokers HOST:PORT", c.settings.ClientConfig)
	case c.profile != "":
		return fmt.Errorf("profile %s has no brokers", c.profile)
	default:
		c.settings.Brokers = List{"localhost:" + defaultPort}
	}
	return nil
}

// secrets returns the secrets that variables hold.
func (e Environment) secrets() Profile {
	from := func(name string) Secret {
		if e.get(name) == "" {
			return Secret{}
		}
		return Secret{Env: name}
	}
	return Profile{
		SASL:     SASL{Password: from(passwordVariable), Token: from(tokenVariable)},
		Registry: Registry{Password: from(registryPasswordVariable), Token: from(registryTokenVariable)},
	}
}

func (c choice) source() []string {
	switch {
	case c.profile != "":
		return []string{"--profile", c.profile}
	case c.overrides.ClientConfig != "":
		return []string{"--client-config", c.overrides.ClientConfig}
	}
	return nil
}

// args leaves out commands that print secrets, since their text may hold one.
func (c choice) args() []string {
	args, o := c.source(), c.overrides
	if args == nil {
		o.Brokers = c.settings.Brokers
	}
	o.Registry, _ = o.Registry.splitURL() // checked when the flags were read
	for _, flag := range [][2]string{
		{"--brokers", strings.Join(o.Brokers, ",")}, {"--client-id", o.ClientID},
		{"--sasl-mechanism", o.SASL.Mechanism}, {"--username", o.SASL.Username}, {"--password-file", o.SASL.Password.File},
		{"--tls-ca", o.TLS.CA}, {"--tls-cert", o.TLS.Cert}, {"--tls-key", o.TLS.Key},
		{"--registry", o.Registry.URL}, {"--registry-username", o.Registry.Username}, {"--registry-ca", o.Registry.TLS.CA},
	} {
		if flag[1] != "" {
			args = append(args, flag[:]...)
		}
	}
	if o.TLS.Enabled {
		args = append(args, "--tls")
	}
	if o.TLS.Insecure {
		args = append(args, "--tls-insecure")
	}
	for _, from := range slices.Sorted(maps.Keys(o.BrokerMap)) {
		args = append(args, "--broker-map", from+"="+o.BrokerMap[from])
	}
	return args
}

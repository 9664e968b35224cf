package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/segmentio/kafka-go/sasl"

	"github.com/ktrawl/ktrawl/config/login"
)

const (
	passwordVariable = "KTRAWL_PASSWORD"
	tokenVariable    = "KTRAWL_TOKEN"
	mskIAM           = "AWS_MSK_IAM"
)

// SASL says how to log in to the brokers.
type SASL struct {
	Mechanism  string            `yaml:"mechanism,omitempty"`
	Username   string            `yaml:"username,omitempty"`
	Password   Secret            `yaml:"password,omitempty"`
	Token      Secret            `yaml:"token,omitempty"`
	OAuth      OAuth             `yaml:"oauth,omitempty"`
	Extensions map[string]string `yaml:"extensions,omitempty"` // sent with an OAUTHBEARER token
	AWS        AWS               `yaml:"aws,omitempty"`
}

// AWS picks the credentials for MSK IAM. All of it is optional.
type AWS struct {
	Region  string `yaml:"region,omitempty"`
	Profile string `yaml:"profile,omitempty"`
	RoleARN string `yaml:"role_arn,omitempty"`
}

// Mechanisms returns the names of the SASL mechanisms.
func Mechanisms() []string {
	return []string{login.Plain, login.ScramSHA256, login.ScramSHA512, login.OAuthBearer, mskIAM}
}

// mechanismName accepts a name in any case and with any separators.
func mechanismName(text string) (string, error) {
	squeeze := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	for _, name := range append(Mechanisms(), "") {
		if strings.EqualFold(squeeze(text), squeeze(name)) {
			return name, nil
		}
	}
	return "", fmt.Errorf("the SASL mechanism %q is not supported: ktrawl has %s", text, strings.Join(Mechanisms(), ", "))
}

func (s SASL) usesIAM() bool {
	name, _ := mechanismName(s.Mechanism)
	return name == mskIAM
}

func (s SASL) over(base SASL) SASL {
	if s.Username == "" || base.Username == "" || s.Username == base.Username { // a password belongs to its user
		s.Password = cmp.Or(s.Password, base.Password)
	}
	s.Mechanism = cmp.Or(s.Mechanism, base.Mechanism)
	s.Username = cmp.Or(s.Username, base.Username)
	if s.OAuth.TokenURL == "" {
		s.Token = cmp.Or(s.Token, base.Token)
	}
	s.OAuth = s.OAuth.over(base.OAuth)
	s.Extensions = union(base.Extensions, s.Extensions)
	s.AWS = AWS{cmp.Or(s.AWS.Region, base.AWS.Region), cmp.Or(s.AWS.Profile, base.AWS.Profile), cmp.Or(s.AWS.RoleARN, base.AWS.RoleARN)}
	return s
}

// mechanism returns nil when there is no login.
func (s SASL) mechanism(ctx context.Context, env Environment, conn *Connection) (sasl.Mechanism, error) {
	name, err := s.chooseMechanism(conn.TLS != nil)
	switch name {
	case "":
		return nil, err
	case mskIAM:
		return s.AWS.mechanism(env, conn.Brokers)
	case login.OAuthBearer:
		token, err := tokenSource(ctx, env, s.Token, s.OAuth)
		if token == nil && err == nil {
			err = usagef("OAUTHBEARER needs a token: set %s, give --token-command, or put sasl.oauth in a profile", tokenVariable)
		}
		return login.Bearer{Token: token, Extensions: s.Extensions}, err
	}
	if s.Username == "" {
		return nil, usagef("SASL %s needs a user: add --username", name)
	}
	password, err := passwordSource(ctx, env, s.Password, "the password of "+s.Username, passwordVariable)
	return login.Password{Mechanism: name, Username: s.Username, Password: password}, err
}

func (s SASL) chooseMechanism(encrypted bool) (string, error) {
	switch {
	case s.Mechanism != "":
		return mechanismName(s.Mechanism)
	case s.Username != "" && encrypted:
		return login.Plain, nil
	case s.Username != "": // PLAIN would show the password to the network
		return "", usagef("a user name needs --sasl-mechanism: PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512")
	case s.OAuth.TokenURL != "" || (!s.Token.IsZero() && s.Token.Env != tokenVariable):
		return login.OAuthBearer, nil
	case !s.Password.IsZero() && s.Password.Env != passwordVariable:
		return "", usagef("a password needs a user: add --username and --sasl-mechanism")
	}
	return "", nil
}

// passwordSource gets the password now. A file is read again for each login,
// so that a rotated password is picked up.
func passwordSource(ctx context.Context, env Environment, secret Secret, what, variable string) (login.Source, error) {
	password, err := secret.require(ctx, env, what, variable)
	return func(ctx context.Context) (string, error) {
		if secret.File != "" {
			return secret.read(ctx, env, what)
		}
		return password, nil
	}, err
}

func (a AWS) mechanism(env Environment, brokers []string) (sasl.Mechanism, error) {
	if match := regexp.MustCompile(`\.kafka(?:-serverless)?\.([a-z0-9-]+)\.amazonaws\.com`).FindStringSubmatch(brokers[0]); match != nil {
		a.Region = cmp.Or(a.Region, match[1])
	}
	if a.Region = cmp.Or(a.Region, env.get("AWS_REGION"), env.get("AWS_DEFAULT_REGION")); a.Region == "" {
		return nil, errors.New("MSK IAM needs a region, and the broker's name has none: set AWS_REGION")
	}
	if a.Profile != "" && a.RoleARN != "" {
		return nil, errors.New("MSK IAM takes an AWS profile or a role, not both: put role_arn in the AWS profile")
	}
	return login.Bearer{Token: login.Reuse(login.MSK(a.Region, a.Profile, a.RoleARN), time.Now)}, nil
}

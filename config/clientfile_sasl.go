package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ktrawl/ktrawl/config/login"
)

func (s settings) sasl() (SASL, error) {
	entry, err := parseJAAS(s["sasl.jaas.config"])
	if err != nil {
		return SASL{}, err
	}
	implied := map[string]string{
		"PlainLoginModule": login.Plain, "OAuthBearerLoginModule": login.OAuthBearer, "IAMLoginModule": mskIAM, "Krb5LoginModule": "GSSAPI",
	}
	name, err := mechanismName(cmp.Or(s.get("sasl.mechanism", "sasl.mechanisms"), implied[entry.module]))
	if err != nil {
		return SASL{}, err
	}
	if name == "" {
		return SASL{}, errors.New("sasl.mechanism is not set, which means GSSAPI (Kerberos), and that is not supported: set it to one of " +
			strings.Join(Mechanisms(), ", "))
	}
	handler, err := s.callbackHandler()
	switch {
	case err != nil:
		return SASL{}, err
	case name == mskIAM || strings.HasPrefix(handler, "IAM"):
		return entry.iam()
	case name == login.OAuthBearer:
		return s.bearer(entry)
	case strings.EqualFold(entry.options["tokenauth"], "true"):
		return SASL{}, errors.New("delegation tokens (tokenauth in sasl.jaas.config) are not supported")
	}
	return SASL{
		Mechanism: name,
		Username:  cmp.Or(entry.options["username"], s["sasl.username"]),
		Password:  cmp.Or(entry.options.secret("password"), s.secret("sasl.password")),
	}, nil
}

// callbackHandler returns the Java class that supplies credentials, if it is
// one whose work ktrawl does itself.
func (s settings) callbackHandler() (string, error) {
	class := s.get("sasl.login.callback.handler.class", "sasl.client.callback.handler.class")
	name := class[strings.LastIndex(class, ".")+1:]
	known := []string{
		"", "OAuthBearerLoginCallbackHandler", "JaasClientOauthLoginCallbackHandler",
		"IAMClientCallbackHandler", "IAMOAuthBearerLoginCallbackHandler",
	}
	if !slices.Contains(known, name) {
		return "", fmt.Errorf("the callback handler %s is Java code that ktrawl cannot run: remove it, and give --token-command or --password-command", class)
	}
	return name, nil
}

func (j jaas) iam() (SASL, error) {
	if j.options.get("awsroleaccesskeyid", "awsroleexternalid") != "" {
		return SASL{}, errors.New("awsRoleAccessKeyId and awsRoleExternalId are not supported: put them in an AWS profile, and name it with awsProfileName")
	}
	return SASL{Mechanism: mskIAM, AWS: AWS{Profile: j.options["awsprofilename"], RoleARN: j.options["awsrolearn"]}}, nil
}

// bearer reads the OAuth settings of Apache Kafka, Strimzi and librdkafka.
func (s settings) bearer(entry jaas) (SASL, error) {
	own, options, strimzi := s.under("sasl.oauthbearer."), entry.options, entry.options.under("oauth.")
	if len(options.under("unsecuredlogin"))+len(strimzi.under("refresh."))+len(strimzi.under("password.")) > 0 {
		return SASL{}, errors.New("of OAuth, only client credentials and ready tokens are supported: for another grant, give --token-command")
	}
	result := SASL{
		Mechanism: login.OAuthBearer, Extensions: entry.extensions,
		Token: Secret{Value: strimzi["access.token"], File: strimzi["access.token.location"]},
	}
	for _, pair := range splitList(own["extensions"]) {
		name, value, _ := strings.Cut(pair, "=")
		result.Extensions = union(result.Extensions, map[string]string{name: value})
	}
	endpoint := cmp.Or(own["token.endpoint.url"], strimzi["token.endpoint.uri"])
	if path, ok := strings.CutPrefix(endpoint, "file:"); ok {
		result.Token = Secret{File: strings.TrimPrefix(path, "//")}
		return result, nil
	}
	result.OAuth = OAuth{
		TokenURL:     endpoint,
		ClientID:     cmp.Or(own.get("client.id", "client.credentials.client.id"), options["clientid"], strimzi["client.id"]),
		ClientSecret: cmp.Or(own.secret("client.secret", "client.credentials.client.secret"), options.secret("clientsecret"), strimzi.secret("client.secret")),
		Scope:        cmp.Or(own["scope"], options["scope"], strimzi["scope"]),
		Audience:     strimzi["audience"],
		TLS:          options.tls().over(strimzi.tls()).over(TLS{CA: s["https.ca.location"]}),
	}
	return result, nil
}

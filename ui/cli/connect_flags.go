package cli

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/ktrawl/ktrawl/config"
)

// addConnectFlags declares the flags that say which cluster to reach, and how.
func addConnectFlags(flags *pflag.FlagSet, into *config.Flags) {
	flags.StringSliceVarP(&into.Brokers, "brokers", "b", nil, "bootstrap brokers, as `HOST:PORT,...` (default localhost:9092)")
	flags.AddFlag(&pflag.Flag{Name: "bootstrap-server", Usage: "the same as --brokers", Value: flags.Lookup("brokers").Value, Hidden: true})
	flags.StringVar(&into.Profile, "profile", "", "use the saved profile `NAME`")
	flags.StringVarP(&into.ClientConfig, "client-config", "F", "", "read settings from a Java or librdkafka client `FILE`")
	flags.BoolVar(&into.Demo, "demo", false, "use a private demo cluster that ends with this command")
	flags.StringVar(&into.ClientID, "client-id", "", "the client `ID` that brokers see (default ktrawl)")
	flags.StringVar(&into.SASLMechanism, "sasl-mechanism", "", "log in with `NAME`: "+strings.Join(config.Mechanisms(), ", "))
	flags.StringVar(&into.Username, "username", "", "log in as `USER`, with the password in KTRAWL_PASSWORD or typed at a prompt")
	flags.StringVar(&into.PasswordFile, "password-file", "", "read the password from `FILE`")
	flags.StringVar(&into.PasswordCommand, "password-command", "", "get the password from a shell `COMMAND`")
	flags.StringVar(&into.TokenCommand, "token-command", "", "get OAUTHBEARER tokens from a shell `COMMAND`")
	flags.BoolVar(&into.TLS, "tls", false, "connect with TLS; any other --tls flag implies it")
	flags.StringVar(&into.TLSCA, "tls-ca", "", "trust the certificates in `FILE` (PEM, PKCS#12 or JKS)")
	flags.StringVar(&into.TLSCert, "tls-cert", "", "present the client certificate in `FILE` (PEM, PKCS#12 or JKS)")
	flags.StringVar(&into.TLSKey, "tls-key", "", "the PEM `FILE` with the client certificate's key")
	flags.BoolVar(&into.TLSInsecure, "tls-insecure", false, "do not verify the brokers' certificates")
	flags.StringVar(&into.Registry, "registry", "", "decode with the schema registry at `URL`")
	flags.StringVar(&into.RegistryUsername, "registry-username", "", "log in to the registry as `USER`, with KTRAWL_REGISTRY_PASSWORD")
	flags.StringVar(&into.RegistryCA, "registry-ca", "", "trust the certificates in `FILE` for the registry")
	flags.StringSliceVar(&into.BrokerMap, "broker-map", nil, "reach a broker at another address, as `ADVERTISED=REACHABLE` (repeatable)")
}

package config

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

func versionOne(t *testing.T) string { return must(readText("testdata/version-1.yaml"))(t) }

func TestVersionOneStillReads(t *testing.T) {
	file := must(Load(environment(t, versionOne(t))))(t)
	equal(t, file.Default, "prod")
	equal(t, file.Profiles, map[string]Profile{
		"local": {Brokers: List{"localhost:19092"}, TLS: TLS{Enabled: true}},
		"prod": {
			Brokers: List{"one.example.com:9093", "two.example.com:9093"}, ClientID: "007",
			BrokerMap: map[string]string{"kafka-0.internal:9093": "localhost:19093"},
			TLS: TLS{
				CA: "ca.jks", CAPassword: Secret{Env: "CA_PASSWORD"}, Cert: "client.pem", Key: "client.key",
				StorePassword: Secret{Command: "pass show store"}, KeyPassword: Secret{File: "key-password"}, SkipHostname: true,
			},
			SASL: SASL{Mechanism: "SCRAM-SHA-512", Username: "alice", Password: Secret{Value: "0123"}},
			Registry: Registry{
				URL: "https://registry.example.com", Username: "bob", Password: Secret{Value: "1.10"},
				Headers: map[string]string{"X-Tenant": "shop"}, TLS: TLS{Enabled: true},
			},
			ReadOnly: true, Color: "red", MaxBytes: "2GiB", Redact: List{"$.card"},
			Topics: map[string]Topic{"orders.*": {"header:kind", "int64", "msgpack", "murmur2", List{"$.email"}}},
		},
		"oauth": {
			ClientConfig: "client.properties",
			SASL: SASL{
				Token: Secret{Command: "get-token"}, Extensions: map[string]string{"logicalCluster": "lkc-1"},
				OAuth: OAuth{"https://id.example.com/token", "app", Secret{Env: "SECRET"}, "kafka", "shop", TLS{CA: "id.pem"}},
				AWS:   AWS{"eu-west-1", "dev", "arn:aws:iam::1:role/reader"},
			},
			Registry: Registry{Token: Secret{Env: "TOKEN"}, OAuth: OAuth{ClientID: "app"}},
		},
	})
	equal(t, must(file.Profile("prod"))(t).TLS.CA, filepath.Join(filepath.Dir(file.Path()), "ca.jks"))
}

func TestProfilesAsEditorsSaveThem(t *testing.T) {
	text := versionOne(t)
	want := must(Load(environment(t, text)))(t).Profiles
	for name, variant := range map[string]string{
		"CRLF":            strings.ReplaceAll(text, "\n", "\r\n"),
		"byte order mark": "\ufeff" + text,
		"trailing spaces": strings.ReplaceAll(text, "\n", "  \n"),
		"trailing tabs":   strings.ReplaceAll(text, "\n", "\t\n"),
		"blank lines":     strings.ReplaceAll(text, "\n", "\n\n"),
		"document marker": "---\n" + text,
		"UTF-16":          "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00",
	} {
		t.Run(name, func(t *testing.T) { equal(t, must(Load(environment(t, variant)))(t).Profiles, want) })
	}
}

func TestProfileMistakesNameTheirLine(t *testing.T) {
	const head = "version: 1\nprofiles:\n  a:\n"
	for text, want := range map[string]string{
		head + "    readonly: true\n":                         `line 4: unknown key "readonly" in a, which takes broker_map,`,
		head + "    sasl:\n      pasword: hunter2\n":          `line 5: unknown key "pasword" in sasl`,
		head + "    password hunter2: x\n":                    `line 4: unknown key "password`,
		head + "    read_only: maybe\n":                       "line 4: read_only must be true or false",
		head + "    sasl:\n      password: {hunter2}\n":       "line 5: password takes one of",
		head + "    sasl:\n      password: *hunter2\n":        "line 5: no such anchor",
		head + "    sasl:\n      password: !hunter2\n":        "line 5: put quotes",
		head + "    sasl:\n      password: &hunter2\n":        "line 5",
		head + "    sasl:\n      password: \"hunter2\n":       "line 5: not valid YAML",
		head + "    sasl: hunter2\n":                          "line 4: sasl must hold",
		head + "    color: red\n    color: blue\n":            "line 5: not valid YAML: this key is given twice",
		head + "    client_id: [a]\n":                         "line 4: client_id must be one piece of text",
		head + "    color: red\n---\nversion: 1\n":            "line 6: a second YAML document",
		"version: 2\nprofiles: {}\nsomething_new: true\n":     "upgrade ktrawl",
		"profiles: {}\n":                                      "add the line `version: 1`",
		"version: one\n":                                      "line 1: version must be a whole number",
		"version: 1\nprofiles:\n  a: &a {}\n  b:\n    <<: *a": "line 5: merge keys",
	} {
		_, err := Load(environment(t, text))
		failsWith(t, err, want)
	}
}

func TestSaveKeepsEverythingAndIsPrivate(t *testing.T) {
	env := environment(t, versionOne(t))
	file := must(Load(env))(t)
	equal(t, os.Chmod(file.Path(), 0o644), nil)
	equal(t, file.Set("2024", Profile{Brokers: List{"new:9092"}}), nil)
	equal(t, file.Use("2024"), nil)
	equal(t, file.Remove("local"), nil)
	equal(t, file.Save(), nil)

	again := must(Load(env))(t)
	equal(t, again.Profiles, file.Profiles)
	equal(t, again.Names(), []string{"2024", "oauth", "prod"})
	equal(t, again.Default, "2024")
	if text := must(readText(file.Path()))(t); !strings.Contains(text, "# the real one") || !strings.Contains(text, "# Every key") {
		t.Errorf("comments were lost:\n%s", text)
	}
	if mode := must(os.Stat(file.Path()))(t).Mode().Perm(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("mode is %v", mode)
	}
}

func TestFailedSaveLeavesTheOldFile(t *testing.T) {
	// The longest name leaves no room for that of the temporary file, even for root.
	path := filepath.Join(t.TempDir(), strings.Repeat("n", 255))
	equal(t, os.WriteFile(path, []byte(versionOne(t)), 0o600), nil)
	file := must(Load(environment(t, "", "KTRAWL_CONFIG="+path)))(t)
	equal(t, file.Remove("prod"), nil)
	failsWith(t, file.Save(), "saving profiles to")
	equal(t, must(readText(path))(t), versionOne(t))
	equal(t, len(must(os.ReadDir(filepath.Dir(path)))(t)), 1)
}

func TestFirstProfileIsTheDefault(t *testing.T) {
	env := environment(t, "")
	equal(t, Flags{}.Unset(env), true)
	file := must(Load(env))(t)
	failsWith(t, file.Use("a"), "ktrawl profile add")
	failsWith(t, file.Set("a b", Profile{Brokers: List{"a:1"}}), "use letters")
	failsWith(t, file.Set("a", Profile{}), "no brokers")
	equal(t, file.Set("a", Profile{Brokers: List{"a:1"}}), nil)
	equal(t, file.Set("b", Profile{Brokers: List{"b:1"}}), nil)
	equal(t, file.Save(), nil)
	equal(t, Flags{}.Unset(env), false)
	equal(t, must(Dir(env))(t), filepath.Dir(file.Path()))
	equal(t, must(Resolve(t.Context(), Flags{}, env))(t).Name, "a")
	failsWith(t, file.Remove("c"), "has a, b")
	equal(t, file.Remove("a"), nil)
	equal(t, file.Default, "")
}

func TestAnyTextSurvivesASave(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[ -~é]{1,8}|null|~|no|0x1F|1e3|\.inf|<<`).Draw(t, "text")
		file := File{Version: 1, Profiles: map[string]Profile{"a": {
			Redact: List{text}, SASL: SASL{Password: Secret{Value: text}}, Topics: map[string]Topic{"*." + text: {TypeFrom: text}},
		}}}
		if _, err := file.encode(); err != nil { // it reads its own output back
			t.Fatal(err)
		}
	})
}

func FuzzProfileFile(f *testing.F) {
	seed, _ := readText("testdata/version-1.yaml")
	f.Add(seed)
	f.Add("version: 1\nprofiles: &a\n  b: *a\n")
	f.Fuzz(func(t *testing.T, text string) {
		file := File{Version: fileVersion}
		if file.decode(text) == nil && file.Version != fileVersion {
			t.Errorf("accepted version %d", file.Version)
		}
	})
}

func TestEditsAtOnceAreAllKept(t *testing.T) {
	env := environment(t, "")
	var editors sync.WaitGroup
	for name := range strings.SplitSeq("abcdefgh", "") {
		editors.Go(func() {
			_, err := Edit(env, func(file *File) error { return file.Set(name, Profile{Brokers: List{name}}) })
			equal(t, err, nil)
		})
	}
	editors.Wait()
	equal(t, strings.Join(must(Load(env))(t).Names(), ""), "abcdefgh")
}

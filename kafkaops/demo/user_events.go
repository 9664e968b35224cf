package demo

import (
	"fmt"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

func userTopic() topic {
	return topic{UserEvents, 3, map[string]maker{
		ChangedType: (*world).userCreated, "user_login": (*world).userLogin, "page_viewed": (*world).pageViewed,
		"user_updated": (*world).userUpdated, "user_deleted": (*world).userDeleted,
	}}
}

func (w *world) planUsers() {
	w.users = 7318
	w.stream(rhythm{gap: 3 * time.Second, period: 53 * time.Minute, swell: 0.5, earlier: 0.2}, (*world).pageViewed)
	w.stream(rhythm{gap: 7 * time.Second, period: 83 * time.Minute, swell: 0.6, earlier: 0.3}, (*world).userLogin)
	w.stream(rhythm{gap: 13 * time.Second, period: 37 * time.Minute, swell: 0.4, earlier: 0.4}, (*world).userCreated)
	w.stream(rhythm{gap: 40 * time.Second, period: 61 * time.Minute, swell: 0.5, earlier: 0.6}, (*world).userUpdated)
	w.stream(rhythm{gap: 11 * time.Minute, period: 97 * time.Minute, swell: 0.5, earlier: 1}, (*world).userDeleted)
}

// user is a number, from which all the rest follows.
type user int

func (w *world) someUser() user { return user(w.users - w.skewed(900)) }

func (u user) id() string { return fmt.Sprintf("user-%d", u) }

func (u user) email() string {
	first := [...]string{"amara", "ben", "chloe", "diego", "emre", "freya", "hana", "ivan", "jonas", "lucia", "mei", "noor", "priya"}
	last := [...]string{"berg", "costa", "dubois", "haddad", "ito", "kowalski", "murphy", "novak", "okafor", "rossi", "singh"}
	return fmt.Sprintf("%s.%s%d@example.com", first[int(u)%len(first)], last[int(u)%len(last)], u%89)
}

func (u user) place() (city, country, code string) {
	places := [...][3]string{
		{"Berlin", "Germany", "DE"}, {"Orléans", "France", "FR"}, {"München", "Germany", "DE"}, {"Utrecht", "Netherlands", "NL"},
		{"Málaga", "Spain", "ES"}, {"Lyon", "France", "FR"}, {"Cork", "Ireland", "IE"},
	}
	place := places[int(u)*int(u)/5%len(places)]
	return place[0], place[1], place[2]
}

func (w *world) fromUser(u user, messageType, fields string, args ...any) *kgo.Record {
	value := fmt.Appendf(make([]byte, 0, 256), `{"eventType":%q,"user":{"id":%q,"email":%q`, messageType, u.id(), u.email())
	value = append(fmt.Appendf(value, fields, args...), '}')
	release := "accounts/4.11.2"
	if w.shapeChanged() {
		release = "accounts/4.12.0"
	}
	return w.record(UserEvents, u.id(), value, "producer", release)
}

func (w *world) shapeChanged() bool { return w.now.After(w.ago(shapeChangeAge)) }

func (w *world) userCreated() *kgo.Record {
	w.users++
	_, country, code := user(w.users).place()
	field := VanishedField
	if w.shapeChanged() {
		field, country = AppearedField, code
	}
	return w.fromUser(user(w.users), ChangedType, `,%q:%q},"plan":%q,"source":%q,"newsletter":%t`, strings.TrimPrefix(field, "$.user."), country,
		w.pick("free", "plus", "business"), w.pick("search", "referral", "ads", "podcast"), w.chance(0.37))
}

func (w *world) userLogin() *kgo.Record {
	return w.fromUser(w.someUser(), "user_login", `},"method":%q,"success":%t,"ip":"203.0.113.%d"`,
		w.pick("password", "passkey", "sso"), w.chance(0.91), 1+w.IntN(254))
}

func (w *world) pageViewed() *kgo.Record {
	return w.fromUser(w.someUser(), "page_viewed", `},"page":%q,"client":%q,"loadMs":%d`,
		w.pick("/", "/coffee", "/search", "/grinders", "/cart", "/checkout", "/account"), w.pick("web", "ios", "android"), 90+int(240*w.ExpFloat64()))
}

func (w *world) userUpdated() *kgo.Record {
	return w.fromUser(w.someUser(), "user_updated", `},"changed":[%s]`, w.pick(`"address"`, `"password"`, `"address","phone"`, `"plan"`))
}

func (w *world) userDeleted() *kgo.Record {
	return w.fromUser(w.someUser(), "user_deleted", `},"reason":%q`, w.pick("requested", "duplicate", "fraud"))
}

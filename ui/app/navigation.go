package app

import (
	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
)

// Route is a place to go, for Env.Go. Screens do not import each other: the
// root maps each Route to a screen.
type Route interface{ route() }

type (
	// Back closes the screen on top, as esc does.
	Back struct{}

	// OpenCluster leaves this cluster for another.
	OpenCluster struct{ Flags config.Flags }

	// OpenTopic opens a topic's tabs, on History.
	OpenTopic struct{ Name string }

	// OpenMessage opens the viewer on Messages[Index], with the rest as its neighbours.
	OpenMessage struct {
		Messages []*decode.Message
		Index    int
		Marked   []*decode.Message // to compare with
		Diff     bool              // open on the comparison
		// Moved, if set, hears which message the viewer has stepped to.
		Moved func(*decode.Message)
	}

	// OpenWait goes to the Wait tab, to wait for a type.
	OpenWait struct{ Type string }

	// OpenSearch goes to the Search tab, to run an expression.
	OpenSearch struct{ Topic, Where string }

	// OpenProfile opens the profile of a type, in the topic, range and filter of a query.
	OpenProfile struct {
		Query kafkaops.Query
		Type  string
	}

	// Resend offers to send messages to a topic; with Edit, after changing the one in an editor.
	Resend struct {
		Messages []*decode.Message
		Edit     bool
	}
)

func (Back) route()        {}
func (OpenCluster) route() {}
func (OpenTopic) route()   {}
func (OpenMessage) route() {}
func (OpenWait) route()    {}
func (OpenSearch) route()  {}
func (OpenProfile) route() {}
func (Resend) route()      {}

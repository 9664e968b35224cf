package group

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
)

// Dead is the State of a group that does not exist.
const Dead = "Dead"

// Description is a group's state and members.
type Description struct {
	Name     string
	State    string
	Protocol string
	Members  int
	Owners   map[broker.Partition]string // the member that reads each partition
	Offsets  Offsets                     // set by Survey; empty for a share group, which has none
	Lags     map[broker.Partition]int64  // of a share group
	Err      error
}

// Describe returns the group's state. A group that does not exist is Dead.
func (g *Group) Describe(ctx context.Context) (Description, error) {
	reply, err := call(ctx, g, &kmsg.DescribeGroupsRequest{Groups: []string{g.name}}, 0, func(reply *kmsg.DescribeGroupsResponse) int16 {
		if len(reply.Groups) != 1 {
			return kerr.UnknownServerError.Code
		}
		return reply.Groups[0].ErrorCode
	})
	if err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return Description{}, err
	}
	node, err := g.Coordinator(ctx)
	if err != nil {
		return Description{}, err
	}
	described, err := describe(ctx, g.client, node, reply)
	if err != nil {
		return Description{}, err
	}
	return described[0], described[0].Err
}

// describe reads a DescribeGroups reply, and asks again about the groups that look dead in it.
func describe(ctx context.Context, client *broker.Client, node int32, reply *kmsg.DescribeGroupsResponse) ([]Description, error) {
	described, dead := make([]Description, len(reply.Groups)), map[string]*Description{}
	for i, classic := range reply.Groups {
		if described[i] = describeClassic(classic); described[i].State == Dead {
			dead[classic.Group] = &described[i]
		}
	}
	for _, protocol := range newerProtocols(client) {
		if len(dead) == 0 {
			break
		}
		found, err := protocol(ctx, client, node, slices.Collect(maps.Keys(dead)))
		if err != nil {
			return nil, err
		}
		for _, d := range found {
			if slot := dead[d.Name]; slot != nil && !errors.Is(d.Err, kerr.GroupIDNotFound) && !errors.Is(d.Err, kerr.UnsupportedVersion) {
				*slot = d
				delete(dead, d.Name)
			}
		}
	}
	return described, nil
}

func newDescription(name, state, protocol string, members int, code int16) Description {
	return Description{Name: name, State: state, Protocol: protocol, Members: members, Owners: map[broker.Partition]string{}, Err: broker.Refusal(name, code)}
}

func (d *Description) assign(clientID, host, topic string, partitions ...int32) {
	for _, id := range partitions {
		d.Owners[broker.Partition{Topic: topic, ID: id}] = clientID + "/" + strings.TrimPrefix(host, "/")
	}
}

func describeClassic(group kmsg.DescribeGroupsResponseGroup) Description {
	if group.ErrorCode == kerr.GroupIDNotFound.Code {
		return Description{Name: group.Group, State: Dead}
	}
	d := newDescription(group.Group, group.State, group.Protocol, len(group.Members), group.ErrorCode)
	for _, member := range group.Members {
		for _, partition := range readAssignment(member.MemberAssignment) {
			d.assign(member.ClientID, member.ClientHost, partition.Topic, partition.ID)
		}
	}
	return d
}

// Survey describes every group that the user may see, with its offsets, by name.
func Survey(ctx context.Context, client *broker.Client) ([]Description, error) {
	var (
		nodes errgroup.Group
		mutex sync.Mutex
		all   []Description
	)
	for node := range client.Nodes() {
		nodes.Go(func() error {
			return client.Retry(ctx, func() error {
				described, err := surveyNode(ctx, client, node)
				mutex.Lock()
				defer mutex.Unlock()
				all = append(all, described...)
				return err
			})
		})
	}
	err := nodes.Wait()
	slices.SortFunc(all, func(a, b Description) int { return cmp.Compare(a.Name, b.Name) })
	return all, err
}

func surveyNode(ctx context.Context, client *broker.Client, node int32) ([]Description, error) {
	listed, err := broker.Call[*kmsg.ListGroupsResponse](ctx, client, node, &kmsg.ListGroupsRequest{}, 0)
	if err == nil {
		err = broker.Refusal("", listed.ErrorCode)
	}
	if err != nil || len(listed.Groups) == 0 {
		return nil, err
	}
	request := &kmsg.DescribeGroupsRequest{}
	for _, group := range listed.Groups {
		request.Groups = append(request.Groups, group.Group)
	}
	reply, err := broker.Call[*kmsg.DescribeGroupsResponse](ctx, client, node, request, 0)
	if err != nil {
		return nil, err
	}
	described, err := describe(ctx, client, node, reply)
	if err != nil {
		return nil, err
	}
	fetches := make([]kmsg.Request, len(described))
	for i, group := range described {
		fetches[i] = &kmsg.OffsetFetchRequest{Group: group.Name}
	}
	offsets, err := broker.CallEach[*kmsg.OffsetFetchResponse](ctx, client, node, fetches)
	if err != nil {
		return nil, fmt.Errorf("reading the groups' offsets: %w", err)
	}
	for i := range described {
		if d := &described[i]; d.Protocol != shareProtocol {
			d.Offsets, _ = readOffsets(offsets[i])
			d.Err = cmp.Or(d.Err, broker.Refusal(d.Name, offsetFetchCode(offsets[i])))
		}
	}
	return described, nil
}

#!/usr/bin/env bash
# Runs Apache Kafka on loopback for tests. Needs Java 17, and Maven for the first run.
set -euo pipefail

usage() {
	cat >&2 <<'TEXT'
usage: launch.sh start DIR [OPTION...]    start a cluster whose data, logs and pids are in DIR
       launch.sh stop DIR                 stop it; a later start keeps its data and ports
       launch.sh start-node|stop-node|kill-node DIR N
       launch.sh tool DIR CLASS [ARG...]  run one of Kafka's tools, such as
                                          org.apache.kafka.tools.TopicCommand
options of the first start:
  --nodes 1|3        KRaft nodes, numbered from 1 (default 1)
  --version VERSION  the Kafka release (default 4.4.0)
  --heap SIZE        each node's heap (default 512m)
  --set KEY=VALUE    a server property; repeatable
  --properties FILE  a file of server properties
  --listener NAME:PROTOCOL[:ADVERTISED]
                     one more listener; its address is written to DIR/node-N/NAME.address
  --scram 'SCRAM-SHA-256=[name=USER,password=TEXT]'
  --optimize         use the optimizing compiler: slower to start, faster in a benchmark

Use it as: eval "$(test/kafka/launch.sh start /tmp/kafka)"
TEXT
	exit 2
}

fail() {
	echo "launch.sh: $*" >&2
	exit 1
}

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/ktrawl-test
jvm=(-XX:+UseSerialGC -XX:-UsePerfData -Xshare:auto -Djava.awt.headless=true -Djava.net.preferIPv4Stack=true
	-Dslf4j.provider=org.slf4j.simple.SimpleServiceProvider -Dslf4j.internal.verbosity=ERROR)
quick=-XX:TieredStopAtLevel=1

fetch_jars() {
	local jars=$cache/kafka-$1 partial
	[[ -d $jars ]] && return
	mkdir -p "$cache"
	partial=$(mktemp -d "$jars.XXXXXX")
	if ! mvn -q -B -f "$here/pom.xml" "-Dkafka.version=$1" "-DoutputDirectory=$partial" dependency:copy-dependencies >&2; then
		rm -rf "$partial"
		fail "Maven could not fetch Kafka $1"
	fi
	if [[ -d $jars ]]; then rm -rf "$partial"; else mv "$partial" "$jars"; fi
}

classpath() { echo "$cache/kafka-$(<"$dir/version")/*"; }

tool() {
	exec java "${jvm[@]}" "$quick" -Xmx512m -Dorg.slf4j.simpleLogger.defaultLogLevel=error -cp "$(classpath)" "$@"
}

# Ports come from below the range that the system gives to outgoing connections.
taken=" "
pick_port() {
	while port=$((20000 + RANDOM % 12000)); [[ $taken == *" $port "* ]] || port_in_use "$port"; do :; done
	taken+="$port "
}

port_in_use() {
	if [[ -r /proc/net/tcp ]]; then
		grep -qsi ":$(printf %04x "$1") " /proc/net/tcp /proc/net/tcp6
	else
		netstat -an | grep -E "[.:]$1 " >/dev/null
	fi
}

write_properties() {
	local n=$1 node=$dir/node-$1 listener name protocol advertise
	local bound="CONTROLLER://127.0.0.1:${controllers[n]}" advertised="" protocols=CONTROLLER:PLAINTEXT
	mkdir -p "$node"
	for listener in "${listeners[@]}"; do
		IFS=: read -r name protocol advertise <<<"$listener"
		pick_port
		echo "127.0.0.1:$port" >"$node/$name.address"
		bound+=",$name://127.0.0.1:$port"
		advertised+=",$name://${advertise:-127.0.0.1:$port}"
		protocols+=",$name:$protocol"
	done
	cat >"$node/server.properties" <<TEXT
process.roles=broker,controller
node.id=$n
controller.quorum.voters=${voters#,}
controller.listener.names=CONTROLLER
inter.broker.listener.name=PLAINTEXT
listeners=$bound
advertised.listeners=${advertised#,}
listener.security.protocol.map=$protocols
log.dirs=$node/data
default.replication.factor=$nodes
offsets.topic.replication.factor=$nodes
offsets.topic.num.partitions=3
share.coordinator.state.topic.replication.factor=$nodes
share.coordinator.state.topic.min.isr=1
share.coordinator.state.topic.num.partitions=3
transaction.state.log.replication.factor=$nodes
transaction.state.log.min.isr=$((nodes / 2 + 1))
transaction.state.log.num.partitions=3
log.cleaner.dedupe.buffer.size=16777216
log.index.size.max.bytes=1048576
log.retention.ms=-1
$properties
TEXT
}

create() {
	local version=4.4.0 heap=512m compiler=$quick scram=() n
	nodes=1 properties="" listeners=(PLAINTEXT:PLAINTEXT) controllers=() voters=""
	while (($#)); do
		[[ $1 == --optimize ]] && { compiler=-XX:+TieredCompilation; shift; continue; }
		(($# >= 2)) || usage
		case $1 in
		--nodes) nodes=$2 ;;
		--version) version=$2 ;;
		--heap) heap=$2 ;;
		--set) properties+=$2$'\n' ;;
		--properties) properties+=$(<"$2")$'\n' ;;
		--listener) listeners+=("$2") ;;
		--scram) scram+=(--add-scram "$2") ;;
		*) usage ;;
		esac
		shift 2
	done
	[[ $nodes == [13] ]] || usage
	fetch_jars "$version"
	echo "$version" >"$dir/version"
	echo "-Xmx$heap $compiler" >"$dir/jvm-options"
	for ((n = 1; n <= nodes; n++)); do
		pick_port
		controllers[n]=$port
		voters+=",$n@127.0.0.1:$port"
	done
	for ((n = 1; n <= nodes; n++)); do
		write_properties "$n"
		(tool kafka.tools.StorageTool format -t a3RyYXdsLXRlc3QtMDAwMQ -c "$dir/node-$n/server.properties" ${scram[@]+"${scram[@]}"}) \
			>"$dir/node-$n/format.log" 2>&1 || fail "formatting failed: $(<"$dir/node-$n/format.log")"
	done
	touch "$dir/created"
}

# A pid counts only while it is still this node's JVM: pids are reused.
running() {
	[[ -f $1/pid && $(ps -ww -o args= -p "$(<"$1/pid")" 2>/dev/null) == *"$1/server.properties"* ]]
}

spawn() {
	running "$1" && return
	local options
	read -ra options <"$dir/jvm-options"
	[[ -f $1/server.log ]] && cat "$1/server.log" >>"$1/earlier.log"
	: >"$1/server.log"
	nohup java "${jvm[@]}" "${options[@]}" -Dorg.slf4j.simpleLogger.showDateTime=true \
		-cp "$(classpath)" kafka.Kafka "$1/server.properties" >>"$1/server.log" 2>&1 </dev/null &
	echo $! >"$1/pid"
}

await() {
	local deadline=$((SECONDS + 180))
	until grep -q "Kafka Server started" "$1/server.log"; do
		if ! kill -0 "$(<"$1/pid")" 2>/dev/null || ((SECONDS > deadline)); then
			tail -n 30 "$1/server.log" >&2
			halt KILL "$1"
			return 1
		fi
		sleep 0.1
	done
}

# halt SIGNAL NODE...
halt() {
	local signal=$1 deadline=$((SECONDS + 20)) node
	shift
	for node; do if running "$node"; then kill "-$signal" "$(<"$node/pid")"; fi; done
	for node; do
		while running "$node"; do
			if ((SECONDS > deadline)); then kill -KILL "$(<"$node/pid")" || true; fi
			sleep 0.1
		done
		rm -f "$node/pid"
	done
}

start() {
	local node
	[[ -f $dir/created ]] || create "$@"
	for node in "$dir"/node-*; do spawn "$node"; done
	for node in "$dir"/node-*; do
		await "$node" || { halt KILL "$dir"/node-*; fail "$node did not start"; }
	done
	printf 'export KTRAWL_TEST_BROKERS=%s KTRAWL_TEST_KAFKA=%q\n' "$(cat "$dir"/node-*/PLAINTEXT.address | paste -sd, -)" "$dir"
}

(($# >= 2)) || usage
action=$1
[[ $action == start ]] && mkdir -p "$2"
dir=$(cd "$2" && pwd)
shift 2
if [[ $action == *-node ]]; then
	node=$dir/node-${1:-}
	[[ -d $node ]] || fail "there is no $node"
fi
case $action in
start) start "$@" ;;
stop) halt TERM "$dir"/node-* ;;
start-node) spawn "$node" && await "$node" ;;
stop-node) halt TERM "$node" ;;
kill-node) halt KILL "$node" ;;
tool) tool "$@" ;;
*) usage ;;
esac

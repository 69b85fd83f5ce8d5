<!DOCTYPE node PUBLIC "-//freedesktop//DTD D-BUS Object Introspection 1.0//EN"
  "http://www.freedesktop.org/standards/dbus/1.0/introspect.dtd">
<!--
  The owner door: peer-to-peer D-Bus with an object manager at /io/github/agentlanes/Lanes.
  Enumerations are the nicks of lanes-model.h, options are those of lanes-options.h, and times are
  microseconds since the epoch. A change of a property is sent before the reply to the call that
  caused it.
-->
<node>
  <!-- At /io/github/agentlanes/Lanes/Fleet. -->
  <interface name="io.github.agentlanes.Lanes.Fleet">
    <property name="Version" type="s" access="read"/>
    <property name="BudgetBytes" type="t" access="read"/>
    <!-- What counts against the budget: for each lane, its reservation or its use if greater. -->
    <property name="CommittedBytes" type="t" access="read"/>
    <property name="UsedBytes" type="t" access="read"/>

    <!-- Returns once the lane is queued or starting. One that cannot run is refused. -->
    <method name="CreateLane">
      <arg name="options" type="a(ss)" direction="in"/>
      <arg name="name" type="s" direction="out"/>
    </method>
    <!-- What such a lane would reserve, or the error that creating it would give. -->
    <method name="PlanLane">
      <arg name="options" type="a(ss)" direction="in"/>
      <arg name="reserved_bytes" type="t" direction="out"/>
      <arg name="caveats" type="as" direction="out"/>
    </method>
    <method name="SetBudget">
      <arg name="bytes" type="t" direction="in"/>
    </method>
    <!-- A socket that speaks MCP as on stdio, and can do only what an agent can. With no lane
         named, one is made from the options at the first tool call. -->
    <method name="OpenMcp">
      <annotation name="org.gtk.GDBus.C.UnixFD" value="true"/>
      <arg name="lane" type="s" direction="in"/>
      <arg name="options" type="a(ss)" direction="in"/>
      <arg name="socket" type="h" direction="out"/>
    </method>
    <!-- The same for a client that may make up to "max_lanes" lanes with these options. With an
         "agent" it may also give them tasks, which start in "folder" with "environment". -->
    <method name="OpenMcpFleet">
      <annotation name="org.gtk.GDBus.C.UnixFD" value="true"/>
      <arg name="max_lanes" type="u" direction="in"/>
      <arg name="options" type="a(ss)" direction="in"/>
      <arg name="agent" type="s" direction="in"/>
      <arg name="base_url" type="s" direction="in"/>
      <arg name="folder" type="s" direction="in"/>
      <arg name="environment" type="as" direction="in"/>
      <arg name="socket" type="h" direction="out"/>
    </method>
    <!-- Events as JSON objects, oldest first, also of a lane that is gone. A negative "after"
         gives the last ones. A page may be shorter than asked; only an empty one is the end. -->
    <method name="ReadHistory">
      <arg name="lane" type="s" direction="in"/>
      <arg name="after" type="x" direction="in"/>
      <arg name="limit" type="u" direction="in"/>
      <arg name="events" type="as" direction="out"/>
    </method>
    <signal name="HistoryGrew">
      <arg name="lane" type="s"/>
    </signal>
    <!-- Each finding is a check's name, its health, a summary and a fix. -->
    <method name="Diagnose">
      <arg name="findings" type="a(ssss)" direction="out"/>
    </method>
    <!-- Removes every lane that is not parked, answers, and exits. The answer is an error if
         something of a lane could not be removed. -->
    <method name="Shutdown"/>
  </interface>

  <interface name="io.github.agentlanes.Lanes.Lane">
    <property name="Name" type="s" access="read"/>
    <!-- Rises with each new lane: the order in which to show them. -->
    <property name="Serial" type="t" access="read"/>
    <property name="Tier" type="s" access="read"/>
    <property name="Kind" type="s" access="read"/>
    <property name="Image" type="s" access="read"/>
    <!-- The name of the host that it runs on; empty for this machine. -->
    <property name="Host" type="s" access="read"/>
    <!-- The group whose microVM it shares, or empty. -->
    <property name="Group" type="s" access="read"/>
    <property name="Policy" type="s" access="read"/>
    <property name="Phase" type="s" access="read"/>
    <property name="Control" type="s" access="read"/>
    <!-- What a queued lane waits for, why one failed, or what last went wrong in a running one. -->
    <property name="Reason" type="s" access="read"/>
    <!-- From 1; 0 unless queued. -->
    <property name="QueuePosition" type="u" access="read"/>
    <property name="Caveats" type="as" access="read"/>
    <property name="MemoryBytes" type="t" access="read"/>
    <property name="ReservedBytes" type="t" access="read"/>
    <property name="LimitBytes" type="t" access="read"/>
    <!-- Who drives the lane, what it was asked, its last action in words, and its answer. -->
    <property name="Agent" type="s" access="read"/>
    <property name="Task" type="s" access="read"/>
    <property name="Activity" type="s" access="read"/>
    <property name="Result" type="s" access="read"/>
    <!-- For a lane with no screen: its last commands and their output. -->
    <property name="Transcript" type="s" access="read"/>
    <!-- The agent has run code of its own in the lane, which could watch a takeover. -->
    <property name="AgentRanCode" type="b" access="read"/>
    <!-- The agent's pointer; -1 until it has moved. -->
    <property name="PointerX" type="i" access="read"/>
    <property name="PointerY" type="i" access="read"/>
    <!-- 0 while there is no picture. When it changes, call OpenScreen again. -->
    <property name="ScreenSerial" type="u" access="read"/>
    <!-- 0 while there is no thumbnail. When it changes, call OpenThumbnail again. -->
    <property name="ThumbnailSerial" type="u" access="read"/>
    <!-- A LanesParking: what is kept, from when the lane is parked until it runs again. Reason says
         the same in a sentence, or why the lane did not wake. -->
    <property name="Parking" type="s" access="read"/>
    <!-- Whether parking it writes its running programs to disk, and so frees its memory. -->
    <property name="SavesMemory" type="b" access="read"/>
    <!-- Its saved memory did not restore. Wake with "cold" starts it from its files. -->
    <property name="OffersColdBoot" type="b" access="read"/>
    <!-- It runs, but its wire or its screen is being opened again. -->
    <property name="Disconnected" type="b" access="read"/>

    <method name="Pause"/>
    <!-- Also wakes a parked lane, as do Call, TakeOver and the methods of Files. -->
    <method name="Resume"/>
    <!-- The same, but a parked lane stays parked until it is next used. -->
    <method name="Unpause"/>
    <!-- Returns once the lane is parked. It loses nothing, unless "files_only" lets it end the
         lane's programs. -->
    <method name="Park">
      <arg name="files_only" type="b" direction="in"/>
    </method>
    <!-- Returns once a parked lane runs; a paused one stays paused. "cold" gives up saved memory. -->
    <method name="Wake">
      <arg name="cold" type="b" direction="in"/>
    </method>
    <!-- Returns once nothing of the lane is left but its history. -->
    <method name="Remove"/>
    <!-- One tool call, as an agent would make it. The result is MCP's, in JSON. -->
    <method name="Call">
      <arg name="tool" type="s" direction="in"/>
      <arg name="arguments" type="s" direction="in"/>
      <arg name="result" type="s" direction="out"/>
      <arg name="outcome" type="s" direction="out"/>
    </method>
    <!-- Opens the agent door on a loopback port, and gives the lane's variables as NAME=VALUE. -->
    <method name="OpenPort">
      <arg name="variables" type="as" direction="out"/>
    </method>

    <!-- A sealed memfd to map for reading: 4 bytes a pixel (blue, green, red, unused). -->
    <method name="OpenScreen">
      <annotation name="org.gtk.GDBus.C.UnixFD" value="true"/>
      <arg name="pixels" type="h" direction="out"/>
      <arg name="width" type="u" direction="out"/>
      <arg name="height" type="u" direction="out"/>
    </method>
    <!-- The frame rate that this connection wants, until it says another or closes. -->
    <method name="Watch">
      <arg name="frame_rate" type="u" direction="in"/>
    </method>
    <signal name="Damaged">
      <arg name="x" type="u"/>
      <arg name="y" type="u"/>
      <arg name="width" type="u"/>
      <arg name="height" type="u"/>
    </signal>
    <!-- As Watch, and in its place, for a viewer to whom this size is enough. The frames then come
         either as the screen or as a thumbnail of about that size. While there is a thumbnail, it is
         the newer of the two. -->
    <method name="WatchThumbnail">
      <arg name="frame_rate" type="u" direction="in"/>
      <arg name="width" type="q" direction="in"/>
      <arg name="height" type="q" direction="in"/>
    </method>
    <method name="OpenThumbnail">
      <annotation name="org.gtk.GDBus.C.UnixFD" value="true"/>
      <arg name="pixels" type="h" direction="out"/>
      <arg name="width" type="u" direction="out"/>
      <arg name="height" type="u" direction="out"/>
    </method>
    <signal name="ThumbnailDamaged">
      <arg name="x" type="u"/>
      <arg name="y" type="u"/>
      <arg name="width" type="u"/>
      <arg name="height" type="u"/>
    </signal>
    <signal name="Clicked">
      <arg name="x" type="i"/>
      <arg name="y" type="i"/>
    </signal>

    <!-- Input needs the current lease. If its holder's connection closes, the lane is paused. -->
    <method name="TakeOver">
      <arg name="lease" type="s" direction="out"/>
    </method>
    <!-- Also answers the lane's requests for help. -->
    <method name="HandBack">
      <arg name="lease" type="s" direction="in"/>
      <arg name="note" type="s" direction="in"/>
    </method>
    <!-- Bit n of "buttons" is X button n + 1. -->
    <method name="SendPointer">
      <arg name="lease" type="s" direction="in"/>
      <arg name="x" type="i" direction="in"/>
      <arg name="y" type="i" direction="in"/>
      <arg name="buttons" type="u" direction="in"/>
    </method>
    <method name="SendKey">
      <arg name="lease" type="s" direction="in"/>
      <arg name="keysym" type="u" direction="in"/>
      <arg name="down" type="b" direction="in"/>
    </method>
    <method name="SendText">
      <arg name="lease" type="s" direction="in"/>
      <arg name="text" type="s" direction="in"/>
    </method>
    <method name="ReleaseInput">
      <arg name="lease" type="s" direction="in"/>
    </method>
    <!-- The shape of the lane's pointer: width, height, the tip's x and y, and pixels as 0xAARRGGBB.
         It is at most 64 by 64, and has no size if the lane gives none. -->
    <method name="ReadCursor">
      <arg name="cursor" type="(uuuuau)" direction="out"/>
    </method>
    <!-- Sent for the first change after each ReadCursor. -->
    <signal name="CursorChanged"/>
  </interface>

  <!-- On a lane: what it has of the budget. -->
  <interface name="io.github.agentlanes.Lanes.Claim">
    <!-- 0, or the size to offer for GiveMemory, after a process was ended for want of memory. The
         lane's Reason says what happened. -->
    <property name="OfferedBytes" type="t" access="read"/>

    <!-- For a queued lane. -->
    <method name="MoveToFront"/>
    <!-- Raises a running lane's cap, and reserves all of it. Fails if the budget has no room. -->
    <method name="GiveMemory">
      <arg name="bytes" type="t" direction="in"/>
    </method>
  </interface>

  <!-- Beside the fleet: lanes that are started before anyone asks for them. -->
  <interface name="io.github.agentlanes.Lanes.Pool">
    <!-- Each is an image, a tier, a kind, how many lanes are wanted, how many are ready, and why
         the last one did not start, or nothing. -->
    <property name="Stocks" type="a(sssuus)" access="read"/>

    <!-- Keeps "count" such lanes warm, from 0 to 32. An empty image is the tier's default. -->
    <method name="Set">
      <arg name="image" type="s" direction="in"/>
      <arg name="tier" type="s" direction="in"/>
      <arg name="kind" type="s" direction="in"/>
      <arg name="count" type="u" direction="in"/>
    </method>
  </interface>

  <!-- Beside the fleet. -->
  <interface name="io.github.agentlanes.Lanes.Disk">
    <!-- Each use is a type (image, snapshot, lane, parked, save, history or unused), a name, which
         may be empty, and its bytes. -->
    <method name="Measure">
      <arg name="uses" type="a(sst)" direction="out"/>
    </method>
    <!-- Removes what is unused, and the snapshots, which are made again when they are needed. -->
    <method name="Clean">
      <arg name="freed_bytes" type="t" direction="out"/>
    </method>
  </interface>

  <!-- Beside the fleet. An environment is the caller's, as NAME=VALUE: keys and the variables of a
       command: agent come from it, and it is never stored. -->
  <interface name="io.github.agentlanes.Lanes.Runs">
    <!-- The plan is lanes_run_plan_to_json(). If anything in it is wrong, no lane starts. An attached
         run stops when the caller's connection closes. -->
    <method name="Start">
      <arg name="plan" type="s" direction="in"/>
      <arg name="environment" type="as" direction="in"/>
      <arg name="attached" type="b" direction="in"/>
      <arg name="id" type="s" direction="out"/>
    </method>
    <!-- Runs the tasks of a stored run that are not done; those that had sent a write only with
         "redo_uncertain". An "out" that is not empty replaces the plan's. Always attached. -->
    <method name="Continue">
      <arg name="id" type="s" direction="in"/>
      <arg name="environment" type="as" direction="in"/>
      <arg name="out" type="s" direction="in"/>
      <arg name="redo_uncertain" type="b" direction="in"/>
    </method>
    <!-- A message for the built-in agent of a lane, which reads it before it acts again. -->
    <method name="Say">
      <arg name="lane" type="s" direction="in"/>
      <arg name="text" type="s" direction="in"/>
    </method>
    <!-- Returns once the lane's task has stopped. -->
    <method name="StopTask">
      <arg name="lane" type="s" direction="in"/>
    </method>
    <!-- Starts the task that a lane has, or had, again in a fresh lane of the same name. -->
    <method name="RetryTask">
      <arg name="lane" type="s" direction="in"/>
      <arg name="environment" type="as" direction="in"/>
    </method>
  </interface>

  <!-- Exists until it is dismissed. An attached run goes with its caller. -->
  <interface name="io.github.agentlanes.Lanes.Run">
    <property name="Id" type="s" access="read"/>
    <property name="Agent" type="s" access="read"/>
    <property name="Created" type="x" access="read"/>
    <!-- False once every task has ended and the results are saved. -->
    <property name="Active" type="b" access="read"/>
    <property name="Total" type="u" access="read"/>
    <property name="Ended" type="u" access="read"/>
    <property name="Done" type="u" access="read"/>
    <!-- Why the results could not be saved, or empty. -->
    <property name="Problem" type="s" access="read"/>

    <!-- Each task is a JSON object: number (from 1), task, lane, outcome (a LanesTaskState),
         answer, steps, input_tokens, cached_tokens, output_tokens, stuck, writes and downloads. -->
    <method name="ReadTasks">
      <arg name="tasks" type="as" direction="out"/>
    </method>
    <signal name="TaskChanged">
      <arg name="task" type="s"/>
    </signal>
    <!-- The contents of results.csv. -->
    <method name="ReadResults">
      <arg name="csv" type="s" direction="out"/>
    </method>
    <!-- Returns once its agents have stopped and its lanes are gone. -->
    <method name="Stop"/>
    <!-- Stops it and takes it off the list. It can still be continued. -->
    <method name="Dismiss"/>
  </interface>

  <!-- Beside the Lane interface of a lane that belongs to a run. -->
  <interface name="io.github.agentlanes.Lanes.Agent">
    <property name="Run" type="s" access="read"/>
    <!-- A LanesTaskState. -->
    <property name="Outcome" type="s" access="read"/>
    <property name="TakesMessages" type="b" access="read"/>
    <!-- It repeats itself on a screen that does not change. -->
    <property name="Stuck" type="b" access="read"/>
    <property name="Steps" type="u" access="read"/>
    <property name="InputTokens" type="t" access="read"/>
    <property name="OutputTokens" type="t" access="read"/>
  </interface>

  <!-- Beside the fleet. -->
  <interface name="io.github.agentlanes.Lanes.Demo">
    <!-- Starts the demo as a run, in place of any earlier one. 0 lanes is the usual five. -->
    <method name="Start">
      <arg name="lanes" type="u" direction="in"/>
      <arg name="run" type="s" direction="out"/>
    </method>
  </interface>

  <!-- Beside the fleet. -->
  <interface name="io.github.agentlanes.Lanes.Policies">
    <!-- Each is a name, a description (or what is wrong with it) and its least tier. The default
         comes first. -->
    <method name="List">
      <arg name="policies" type="a(sss)" direction="out"/>
    </method>
    <!-- What a new lane with these options would decide. It connects to nothing. -->
    <method name="Check">
      <arg name="options" type="a(ss)" direction="in"/>
      <arg name="method" type="s" direction="in"/>
      <arg name="url" type="s" direction="in"/>
      <arg name="body" type="s" direction="in"/>
      <arg name="verdict" type="s" direction="out"/>
      <arg name="site" type="s" direction="out"/>
      <arg name="action_class" type="s" direction="out"/>
      <arg name="rule" type="s" direction="out"/>
    </method>
    <!-- The names of the secrets that such a lane needs. -->
    <method name="ListSecrets">
      <arg name="options" type="a(ss)" direction="in"/>
      <arg name="names" type="as" direction="out"/>
    </method>
  </interface>

  <!-- Beside the fleet: the text of policies, for an editor. -->
  <interface name="io.github.agentlanes.Lanes.PolicyFiles">
    <!-- "path" is empty for a built-in policy, which cannot be changed. -->
    <method name="Read">
      <arg name="name" type="s" direction="in"/>
      <arg name="text" type="s" direction="out"/>
      <arg name="path" type="s" direction="out"/>
    </method>
    <!-- Fails with what would be wrong with "text" as the policy "name". With a "url", it also
         says what that policy would decide, as Policies.Check does. -->
    <method name="Try">
      <arg name="name" type="s" direction="in"/>
      <arg name="text" type="s" direction="in"/>
      <arg name="method" type="s" direction="in"/>
      <arg name="url" type="s" direction="in"/>
      <arg name="verdict" type="s" direction="out"/>
      <arg name="rule" type="s" direction="out"/>
    </method>
    <!-- Fails if "text" is not a valid policy, or the file holds anything but "old_text". -->
    <method name="Write">
      <arg name="name" type="s" direction="in"/>
      <arg name="old_text" type="s" direction="in"/>
      <arg name="text" type="s" direction="in"/>
    </method>
    <!-- Keeps the file, under a name that no policy has. -->
    <method name="Remove">
      <arg name="name" type="s" direction="in"/>
      <arg name="kept_as" type="s" direction="out"/>
    </method>
  </interface>

  <!-- Beside the fleet, whose ReadHistory gives whole events. An event has a "position" among those
       of its lane, from 1. Those that are not requests are also steps, numbered by "step". -->
  <interface name="io.github.agentlanes.Lanes.History">
    <method name="Measure">
      <arg name="used_bytes" type="t" direction="out"/>
      <arg name="limit_bytes" type="t" direction="out"/>
    </method>
    <!-- Returns once the oldest frames and events have gone to fit it. -->
    <method name="SetLimit">
      <arg name="bytes" type="t" direction="in"/>
    </method>
    <!-- The lanes that have events, newest first; or only "lane", a name or an id, if that is not
         empty. Each is a JSON object: lane_id, lane, started, the time and summary of its last
         event, first_position, last_position, first_step and last_step. -->
    <method name="ListLanes">
      <arg name="lane" type="s" direction="in"/>
      <arg name="limit" type="u" direction="in"/>
      <arg name="lanes" type="as" direction="out"/>
    </method>
    <!-- Events from the position "first" on, or steps from that step on, as JSON objects with id,
         time, type, summary, position, step and perhaps frame, frame_after and mark. -->
    <method name="ReadOutline">
      <arg name="lane_id" type="s" direction="in"/>
      <arg name="steps_only" type="b" direction="in"/>
      <arg name="first" type="x" direction="in"/>
      <arg name="limit" type="u" direction="in"/>
      <arg name="events" type="as" direction="out"/>
    </method>
    <!-- A PNG or a JPEG. The error is Unavailable if it is no longer kept. -->
    <method name="ReadFrame">
      <arg name="lane_id" type="s" direction="in"/>
      <arg name="frame" type="x" direction="in"/>
      <arg name="picture" type="ay" direction="out">
        <annotation name="org.gtk.GDBus.C.ForceGVariant" value="true"/>
      </arg>
    </method>
  </interface>

  <!-- Beside the fleet: the keyring. No value ever comes back out. -->
  <interface name="io.github.agentlanes.Lanes.Secrets">
    <method name="Store">
      <arg name="name" type="s" direction="in"/>
      <arg name="value" type="s" direction="in"/>
    </method>
    <method name="List">
      <arg name="names" type="as" direction="out"/>
    </method>
    <method name="Remove">
      <arg name="name" type="s" direction="in"/>
    </method>
  </interface>

  <!-- Beside the fleet: the other machines that run lanes. The lane option "on" names one. -->
  <interface name="io.github.agentlanes.Lanes.Hosts">
    <!-- Each host has "name", "url", "state" (idle, connected or disconnected), "problem" (why it
         is disconnected), "lanes" (u), "budget_bytes" (t; 0 for a cluster, which schedules for
         itself) and "tiers" (as). -->
    <method name="List">
      <arg name="hosts" type="aa{sv}" direction="out"/>
    </method>
    <signal name="ListChanged"/>
    <!-- Connects and checks, which can take a minute, and adds the host only if lanes can run there.
         The settings are the flags of `lanes host add`, such as "budget" and "registry", with their
         values; "yes" for a flag that takes none. The findings are as those of Diagnose. -->
    <method name="Add">
      <arg name="name" type="s" direction="in"/>
      <arg name="url" type="s" direction="in"/>
      <arg name="settings" type="a(ss)" direction="in"/>
      <arg name="findings" type="a(ssss)" direction="out"/>
    </method>
    <method name="Check">
      <arg name="name" type="s" direction="in"/>
      <arg name="findings" type="a(ssss)" direction="out"/>
    </method>
    <method name="SetBudget">
      <arg name="name" type="s" direction="in"/>
      <arg name="bytes" type="t" direction="in"/>
    </method>
    <!-- Refuses a host that has lanes. -->
    <method name="Remove">
      <arg name="name" type="s" direction="in"/>
    </method>
  </interface>

  <!-- Beside each lane. The list changes only when the lane's history grows. -->
  <interface name="io.github.agentlanes.Lanes.Sites">
    <!-- Each is a site, how many requests reached it, how many were denied, and whether the site
         itself is what was last refused. -->
    <method name="List">
      <arg name="sites" type="a(suub)" direction="out"/>
    </method>
    <method name="Allow">
      <arg name="site" type="s" direction="in"/>
    </method>
    <!-- Also cuts open connections. -->
    <method name="Block">
      <arg name="site" type="s" direction="in"/>
    </method>
  </interface>

  <!-- On a lane, which must be running or parked. A copy has its running programs if the lane
       has SavesMemory, and otherwise its files, cookies and tabs. -->
  <interface name="io.github.agentlanes.Lanes.Forks">
    <!-- The name that the lane had of which this one is a fork, or empty. -->
    <property name="ForkedFrom" type="s" access="read"/>
    <!-- 0 without a checkpoint. -->
    <property name="CheckpointTime" type="x" access="read"/>

    <!-- Makes 1 to 100 forks of one moment, or none, and returns once they are queued or starting.
         What "options" leave out is as in this lane. Of a lane that has ended, it forks the
         checkpoint. -->
    <method name="Fork">
      <arg name="count" type="u" direction="in"/>
      <arg name="options" type="a(ss)" direction="in"/>
      <arg name="names" type="as" direction="out"/>
    </method>
    <!-- Replaces the lane's one checkpoint. -->
    <method name="Checkpoint"/>
    <!-- Throws away all that has changed in the lane since, and returns once it runs again. -->
    <method name="RollBack"/>
  </interface>

  <!-- On a lane. A path in the lane is from its home; one on the host is absolute. "exclude"
       holds patterns of names or paths. A lane that is paused is an error. -->
  <interface name="io.github.agentlanes.Lanes.Files">
    <!-- The bytes that a CopyIn has sent, and those that it has in all. Both are 0 between copies. -->
    <property name="Sending" type="(tt)" access="read"/>

    <!-- An empty lane_path is the source's name. "left_out" holds paths and reasons. -->
    <method name="CopyIn">
      <arg name="host_path" type="s" direction="in"/>
      <arg name="lane_path" type="s" direction="in"/>
      <arg name="exclude" type="as" direction="in"/>
      <arg name="include_secrets" type="b" direction="in"/>
      <arg name="overwrite" type="b" direction="in"/>
      <arg name="lane_root" type="s" direction="out"/>
      <arg name="files" type="u" direction="out"/>
      <arg name="bytes" type="t" direction="out"/>
      <arg name="left_out" type="a(ss)" direction="out"/>
    </method>
    <!-- For each copy that went in, its path in the lane and on the host. -->
    <method name="ListCopies">
      <arg name="copies" type="a(ss)" direction="out"/>
    </method>
    <!-- What copying out would do. A change has "change" (added, modified, deleted or skipped),
         "path", "host_path", "kind" (file, folder, link, other or absent), "size" (t), "conflict"
         (b) and "token", and perhaps "runs_on_host", "skipped" (each a reason in words), "target"
         and "patch" (the hunks of a unified diff). Its texts are the lane's. -->
    <method name="Review">
      <arg name="lane_path" type="s" direction="in"/>
      <arg name="host_path" type="s" direction="in"/>
      <arg name="exclude" type="as" direction="in"/>
      <arg name="patches" type="b" direction="in"/>
      <arg name="changes" type="aa{sv}" direction="out"/>
    </method>
    <!-- Makes the changes that have these tokens, or none if one is no longer as reviewed. -->
    <method name="CopyOut">
      <arg name="lane_path" type="s" direction="in"/>
      <arg name="host_path" type="s" direction="in"/>
      <arg name="exclude" type="as" direction="in"/>
      <arg name="tokens" type="as" direction="in"/>
    </method>
    <!-- Tests the lane's walls. The findings are as those of Diagnose. -->
    <method name="Verify">
      <arg name="findings" type="a(ssss)" direction="out"/>
    </method>
  </interface>

  <!-- Exists while it is pending. Its texts may hold words of a page or a model. -->
  <interface name="io.github.agentlanes.Lanes.Approval">
    <property name="Id" type="s" access="read"/>
    <property name="Lane" type="s" access="read"/>
    <property name="ActionClass" type="s" access="read"/>
    <property name="Summary" type="s" access="read"/>
    <property name="Url" type="s" access="read"/>
    <property name="Host" type="s" access="read"/>
    <property name="Domain" type="s" access="read"/>
    <property name="Detail" type="s" access="read"/>
    <property name="Untrusted" type="s" access="read"/>
    <property name="Rule" type="s" access="read"/>
    <property name="WidestScope" type="s" access="read"/>
    <!-- x, y, width and height on the screen; the width is 0 if there is no target. -->
    <property name="Target" type="(iiii)" access="read"/>
    <property name="Created" type="x" access="read"/>
    <property name="Expires" type="x" access="read"/>
    <property name="Revision" type="u" access="read"/>

    <!-- Fails if the card is no longer at the revision that the person saw. -->
    <method name="Allow">
      <arg name="revision" type="u" direction="in"/>
      <arg name="scope" type="s" direction="in"/>
    </method>
    <method name="Deny">
      <arg name="note" type="s" direction="in"/>
    </method>
    <!-- For a request for help only. -->
    <method name="Answer">
      <arg name="text" type="s" direction="in"/>
    </method>
  </interface>

  <!-- Beside the fleet. Images are shared by all instances. A call that makes one returns when it
       is done, and is cancelled if its caller's connection closes. An empty string or 0 leaves an
       argument out. -->
  <interface name="io.github.agentlanes.Lanes.Images">
    <!-- The names of the built-in recipes. -->
    <property name="Recipes" type="as" access="read"/>
    <!-- What this daemon is making: the image's name, the stage in words, and how much of that
         stage is done, from 0 to 1, or -1. -->
    <property name="Jobs" type="a(ssd)" access="read"/>

    <!-- Each image has the keys that `lanes image list` prints as JSON. -->
    <method name="List">
      <arg name="images" type="aa{sv}" direction="out"/>
    </method>
    <signal name="ListChanged"/>

    <!-- "recipe" is a built-in one or an absolute path; left out, it is the one called "name". -->
    <method name="Build">
      <arg name="name" type="s" direction="in"/>
      <arg name="recipe" type="s" direction="in"/>
      <arg name="from" type="s" direction="in"/>
      <arg name="packages" type="as" direction="in"/>
      <arg name="setup" type="as" direction="in"/>
      <arg name="tier" type="s" direction="in"/>
      <arg name="if_needed" type="b" direction="in"/>
      <arg name="image" type="a{sv}" direction="out"/>
    </method>
    <!-- "source" is an absolute path, or an image in a registry. -->
    <method name="Import">
      <arg name="name" type="s" direction="in"/>
      <arg name="source" type="s" direction="in"/>
      <arg name="profile" type="s" direction="in"/>
      <arg name="disk_bytes" type="t" direction="in"/>
      <arg name="image" type="a{sv}" direction="out"/>
    </method>
    <!-- The image keeps whatever logins the lane holds: tell the person. -->
    <method name="Save">
      <arg name="name" type="s" direction="in"/>
      <arg name="lane" type="s" direction="in"/>
      <arg name="image" type="a{sv}" direction="out"/>
    </method>
    <!-- Cancels this daemon's job for the image. The call that began it fails once all is tidy. -->
    <method name="Cancel">
      <arg name="name" type="s" direction="in"/>
    </method>
    <method name="Remove">
      <arg name="name" type="s" direction="in"/>
    </method>
  </interface>
</node>

apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: longhorn-engine-rules
file: engine.yaml

cases:
- name: an engine whose replicas are healthy is idle
  expect: []
- name: a new engine has no status
  patch: {status: null}
  expect: []
- name: empty status entries are not work
  patch: {status: {rebuildStatus: {b: {progress: 0}}, restoreStatus: {b: {progress: 0}}, purgeStatus: {b: {progress: 0}}}}
  expect: []
- name: an engine that has stopped does nothing, whatever it last reported
  patch:
    status:
      currentState: stopped
      replicaModeMap: {r-b: WO}
      restoreStatus: {b: {isRestoring: true}}
      purgeStatus: {b: {isPurging: true}}
  expect: []
- name: a rebuild counts even if the engine's state is missing
  patch: {status: {currentState: null, rebuildStatus: {b: {isRebuilding: true, progress: 5}}}}
  expect: [{operation: Rebuilding, progress: 5}]
- name: the slowest of several rebuilds gives the progress
  patch:
    status:
      rebuildStatus: {a: {state: in_progress, progress: 70}, b: {state: in_progress, progress: 20}, c: {state: error, progress: 3}}
  expect: [{operation: Rebuilding, progress: 20}]

timelines:
- name: a replica is rebuilt after a purge
  steps:
  - patch: {status: {purgeStatus: {a: {isPurging: true, progress: 40}, b: {isPurging: false, progress: 100}}}}
    active: [{operation: Purging, class: Working, nodes: [n1], clusterWide: false, progress: 40}]
  - patch: {status: {purgeStatus: {a: {isPurging: false, progress: 100}}, replicaModeMap: {r-c: WO}}}
    active: [{operation: Rebuilding, class: Working, clusterWide: true, progress: null}]
    completed: [{operation: Purging, outcome: Succeeded}]
  - patch: {status: {rebuildStatus: {"tcp://10.0.0.3:10000": {isRebuilding: true, state: in_progress, progress: 60}}}}
    active: [{operation: Rebuilding, progress: 60}]
  - patch: {status: {rebuildStatus: null, replicaModeMap: {r-c: RW}}}
    active: []
    completed: [{operation: Rebuilding, outcome: Succeeded}]
- name: a rebuild fails
  steps:
  - patch: {status: {replicaModeMap: {r-c: WO}}}
    active: [Rebuilding]
  - patch: {status: {replicaModeMap: {r-c: ERR}}}
    active: []
    completed: [{operation: Rebuilding, outcome: Failed}]
- name: a standby catches up, and fails the next time
  steps:
  - patch: {status: {restoreStatus: {a: {isRestoring: true, progress: 30}, b: {isRestoring: false, progress: 100}}}}
    active: [{operation: Restoring, class: Working, nodes: [n1], progress: 30}]
  - patch: {status: {restoreStatus: {a: {isRestoring: false, progress: 100}}}}
    active: []
    completed: [{operation: Restoring, outcome: Succeeded}]
  - patch: {status: {restoreStatus: {a: {isRestoring: true, progress: 0}}}}
    active: [Restoring]
  - patch: {status: {restoreStatus: {a: {isRestoring: false, error: the store is unreachable}}}}
    active: []
    completed: [{operation: Restoring, outcome: Failed}]

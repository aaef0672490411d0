package controlplane

// AwaitTurn lets a test take a turn for a cluster that another process starts.
var AwaitTurn = awaitTurn

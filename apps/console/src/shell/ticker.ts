// Runs in a worker, since a browser slows a hidden tab's own timers to one a minute.
setInterval(() => postMessage("tick"), 2000);

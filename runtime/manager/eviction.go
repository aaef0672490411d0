package manager

import (
	"errors"
	"net"
	"strconv"

	"github.com/go-logr/logr"
	ctrlmanager "sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/inflightops/inflightops/internal/settings"
	"github.com/inflightops/inflightops/runtime/internal/eviction"
)

// gateAddress is the value of --eviction-gate-bind-address. With no port, the gate is off.
type gateAddress struct {
	host string
	port int
}

func (a *gateAddress) String() string {
	if a.port == 0 {
		return "0"
	}
	return net.JoinHostPort(a.host, strconv.Itoa(a.port))
}

func (a *gateAddress) Set(text string) error {
	if text == "0" {
		*a = gateAddress{}
		return nil
	}
	host, digits, splitErr := net.SplitHostPort(text)
	port, portErr := strconv.ParseUint(digits, 10, 16)
	if splitErr != nil || portErr != nil || port == 0 {
		return errors.New("want an address such as :9443, or 0 for off")
	}
	*a = gateAddress{host: host, port: int(port)}
	return nil
}

// check rejects an eviction gate without permits, which would never allow a drain.
func (a *gateAddress) check(loaded settings.Settings) error {
	if a.port != 0 && !loaded.Permits {
		return errors.New("--eviction-gate-bind-address needs PERMITS=true, or no drain would ever be let through: add the component permits")
	}
	return nil
}

func addEvictionGate(mgr ctrlmanager.Manager, address gateAddress, loaded settings.Settings, log logr.Logger) error {
	if address.port == 0 {
		return nil
	}
	return eviction.Add(mgr, eviction.Options{Host: address.host, Port: address.port, Namespace: loaded.Namespace, Log: log.WithName("eviction-gate")})
}

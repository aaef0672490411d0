package guard

import (
	"fmt"
	"strings"

	"k8s.io/apiserver/pkg/authentication/serviceaccount"
)

// Problems returns, by field, why a name could never be that of a requester.
func (e Exempt) Problems() map[string]string {
	problems := map[string]string{}
	for key, names := range map[string][]string{"users": e.Users, "groups": e.Groups} {
		for i, name := range names {
			_, _, malformed := serviceaccount.SplitUsername(name)
			switch field := fmt.Sprintf("%s[%d]", key, i); {
			case name == "" || strings.Contains(name, "*"):
				problems[field] = fmt.Sprintf("%q is not a name; names are compared exactly, with no wildcards", name)
			case malformed != nil && strings.HasPrefix(name, serviceaccount.ServiceAccountUsernamePrefix):
				problems[field] = fmt.Sprintf("%q is not of the form system:serviceaccount:NAMESPACE:NAME", name)
			}
		}
	}
	return problems
}

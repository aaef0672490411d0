package controlplane

import (
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// As returns the cluster as a ServiceAccount sees it, creating the account if there is none.
func (c *Cluster) As(t T, namespace, serviceAccount string) *Cluster {
	t.Helper()
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: serviceAccount}}
	Must(t, client.IgnoreAlreadyExists(c.Client.Create(t.Context(), account)), "creating a ServiceAccount")
	request := &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(7 * 24 * 60 * 60))},
	}
	Must(t, c.Client.SubResource("token").Create(t.Context(), account, request), "requesting a token")
	return c.with(t, &clientcmdapi.Cluster{Server: c.Config.Host, CertificateAuthorityData: c.Config.CAData}, request.Status.Token)
}

// Impersonating returns the cluster as a user of that name and those groups sees it.
func (c *Cluster) Impersonating(t T, user string, groups ...string) *Cluster {
	t.Helper()
	return c.edited(t, func(config *clientcmdapi.Config) {
		for _, credentials := range config.AuthInfos {
			credentials.Impersonate, credentials.ImpersonateGroups = user, groups
		}
	})
}

// at returns the cluster as reached at another host:port.
func (c *Cluster) at(t T, address string) *Cluster {
	t.Helper()
	return c.edited(t, func(config *clientcmdapi.Config) {
		for _, cluster := range config.Clusters {
			cluster.Server = "https://" + address
		}
	})
}

// edited returns the cluster as reached through a changed copy of its kubeconfig.
func (c *Cluster) edited(t T, edit func(*clientcmdapi.Config)) *Cluster {
	t.Helper()
	config, err := clientcmd.LoadFromFile(c.Kubeconfig)
	Must(t, err, "reading the kubeconfig")
	edit(config)
	content, err := clientcmd.Write(*config)
	Must(t, err, "encoding a kubeconfig")
	return c.through(t, newScratch(t).write(t, "kubeconfig", content, 0o600))
}

// with returns the cluster as reached at server with a bearer token.
func (c *Cluster) with(t T, server *clientcmdapi.Cluster, token string) *Cluster {
	t.Helper()
	const name = "test"
	content, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: server},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	})
	Must(t, err, "encoding a kubeconfig")
	return c.through(t, newScratch(t).write(t, "kubeconfig", content, 0o600))
}

package eviction

import (
	"crypto/tls"
	"crypto/x509"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/open-policy-agent/cert-controller/pkg/rotator"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/test/controlplane"
)

func (r rig) secret(t *testing.T) *corev1.Secret {
	t.Helper()
	secret := &corev1.Secret{}
	controlplane.Must(t, r.Client.Get(t.Context(), client.ObjectKey{Namespace: operatorNamespace, Name: controlplane.EvictionGateName}, secret), "reading the Secret")
	return secret
}

func (r rig) caBundle(t *testing.T) []byte {
	t.Helper()
	var configuration admissionv1.MutatingWebhookConfiguration
	controlplane.Must(t, r.Client.Get(t.Context(), client.ObjectKey{Name: controlplane.EvictionGateName}, &configuration), "reading the webhook")
	return configuration.Webhooks[0].ClientConfig.CABundle
}

// storeCertificates puts a new authority and certificate in the Secret, as time would have left them, and returns the authority.
func (r rig) storeCertificates(t *testing.T, authorityLeft, certificateLeft time.Duration) []byte {
	t.Helper()
	issuer := &rotator.CertRotator{
		CAName:       controlplane.EvictionGateName + "-ca",
		DNSName:      controlplane.EvictionGateName + "." + operatorNamespace + ".svc",
		ExtKeyUsages: &[]x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	now := time.Now()
	authority, err := issuer.CreateCACert(now.Add(-time.Hour), now.Add(authorityLeft))
	controlplane.Must(t, err, "making an authority")
	certificate, key, err := issuer.CreateCertPEM(authority, now.Add(-time.Hour), now.Add(certificateLeft))
	controlplane.Must(t, err, "making a certificate")
	secret := r.secret(t)
	secret.Data = map[string][]byte{"ca.crt": authority.CertPEM, "ca.key": authority.KeyPEM, corev1.TLSCertKey: certificate, corev1.TLSPrivateKeyKey: key}
	controlplane.Must(t, r.Client.Update(t.Context(), secret), "storing certificates")
	return authority.CertPEM
}

func TestTheGateKeepsItsOwnCertificate(t *testing.T) {
	t.Parallel()
	const day, year = 24 * time.Hour, 365 * 24 * time.Hour
	g, r := NewWithT(t), newRig(t)
	r.startStandby(t, nil)
	r.startStandby(t, nil)
	r.addNode(t, "held", cordoned)
	pod := r.addPod(t, "held", "held")

	// awaitRenewal waits until both replicas serve a certificate that caBundle will trust for most of a year.
	// It returns that caBundle, since a replica that lost the race to renew may put an older one back for a moment.
	awaitRenewal := func() (bundle []byte) {
		t.Helper()
		g.Eventually(func(g Gomega) {
			bundle = r.caBundle(t)
			g.Expect(bundle).To(Equal(r.secret(t).Data["ca.crt"]))
			trusted := x509.NewCertPool()
			g.Expect(trusted.AppendCertsFromPEM(bundle)).To(BeTrue())
			for _, address := range r.gate.Addresses() {
				connection, err := tls.Dial("tcp", address, &tls.Config{
					RootCAs:    trusted,
					ServerName: controlplane.EvictionGateName + "." + operatorNamespace + ".svc",
					Time:       func() time.Time { return time.Now().Add(year - 2*day) },
				})
				g.Expect(err).NotTo(HaveOccurred())
				g.Expect(connection.Close()).To(Succeed())
			}
		}).Should(Succeed())
		g.Eventually(r.evict).WithArguments(t, pod, client.DryRunAll).Should(beRefused("dry run"))
		return bundle
	}
	awaitRenewal()

	t.Log("A certificate that is near its end is renewed under the same authority.")
	authority := r.storeCertificates(t, 5*year, 30*day)
	g.Expect(awaitRenewal()).To(Equal(authority))

	t.Log("An authority that is near its end is replaced.")
	authority = r.storeCertificates(t, 30*day, 30*day)
	replacement := awaitRenewal()
	g.Expect(replacement).NotTo(Equal(authority))

	t.Log("Emptying the Secret replaces both.")
	r.Patch(t, r.secret(t), "data: null")
	g.Expect(awaitRenewal()).NotTo(Equal(replacement))

	t.Log("A caBundle that someone removes is put back.")
	r.Kubectl(t, "patch", "mutatingwebhookconfiguration", controlplane.EvictionGateName, "--type=json",
		"--patch", `[{"op": "remove", "path": "/webhooks/0/clientConfig/caBundle"}]`)
	awaitRenewal()

	t.Log("The manager did all that with no right to any other Secret or webhook.")
	manager := r.As(t, operatorNamespace, controlplane.OperatorName)
	can := func(request string) bool {
		return manager.Run(t, "kubectl", strings.Fields("auth can-i --namespace "+operatorNamespace+" "+request)...).Code == 0
	}
	g.Expect(can("update secrets/" + controlplane.EvictionGateName)).To(BeTrue())
	for _, request := range []string{
		"list secrets", "get secrets/other", "create secrets",
		"list mutatingwebhookconfigurations", "update mutatingwebhookconfigurations/other", "create mutatingwebhookconfigurations",
	} {
		g.Expect(can(request)).To(BeFalse(), request)
	}
}

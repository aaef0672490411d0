apiVersion: postgresql.cnpg.io/v1
kind: Backup
metadata:
  name: nightly
  namespace: shop
spec:
  cluster: {name: db}

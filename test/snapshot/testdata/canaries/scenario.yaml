# In this scenario, SECRET marks what no snapshot may have, and ZQ what no anonymized one may have.
subscriptions: [{id: 5ca1ab1e-1111-4222-8333-444444444444, name: ZQsubscription}]
subnets: [{name: ZQsubnet, addresses: 500}, {name: ZQspare, addresses: 100}]
locks:
  - {name: ZQlock, level: CanNotDelete, scope: /subscriptions/5ca1ab1e-1111-4222-8333-444444444444/resourceGroups/ZQnodes/providers/Microsoft.Network/publicIPAddresses/ZQaddress}
  - {name: SECRET, level: ReadOnly, scope: /subscriptions/5ca1ab1e-1111-4222-8333-444444444444/resourceGroups/SECRET}
notActions: [SECRET/*, "*/abort/action"]
faults:
  - {path: /agentPools/zqw/machines, status: 403, message: the client SECRET may not}

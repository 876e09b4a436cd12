# Every date of support or retirement that akspool knows. No API of Azure reports them.
#
# Change "checked" only after comparing every entry with its source. A comment gives the date of the copy of the source that was
# read, since what was announced after that is missing.
checked: 2026-12-31

kubernetes:
  source: https://learn.microsoft.com/azure/aks/supported-kubernetes-versions # of 2026-08-05
  # The last day of each support plan, oldest first. Where the source gives only a month, it means the month's last day.
  # The first entry and all older versions are out of support under both plans.
  minors:
    - {minor: "1.29", ends: 2025-03-31, longTermEnds: 2026-04-30}
    - {minor: "1.30", ends: 2025-08-22, longTermEnds: 2026-07-31}
    - {minor: "1.31", ends: 2025-11-01, longTermEnds: 2026-11-30}
    - {minor: "1.32", ends: 2026-03-31, longTermEnds: 2027-03-31}
    - {minor: "1.33", ends: 2026-07-31, longTermEnds: 2027-07-31}
    - {minor: "1.34", ends: 2026-11-30, longTermEnds: 2027-11-30}
    - {minor: "1.35", ends: 2027-03-31, longTermEnds: 2028-03-31}
    - {minor: "1.36", ends: 2027-06-30, longTermEnds: 2028-06-30}
    - {minor: "1.37", ends: 2027-10-31, longTermEnds: 2028-10-31}

forcedUpgrades:
  source: https://learn.microsoft.com/azure/aks/platform-initiated-upgrades # of 2026-09-17
  from: 2027-06-01
  graceDays: 60

nodeImages:
  source: https://learn.microsoft.com/azure/aks/support-policies # as it stood on 2026-08-21
  supportedDays: 90

# "image" is a regular expression for the names of a release's node images, and "release" its OS SKU with the version.
# "successors" are OS SKUs, the nearest first. The dates of all but the first and OS Guard were read in the notices of
# https://github.com/MicrosoftDocs/azure-aks-docs/tree/fb060abe6a8fef960d4c487b543bf7b1e97808fe/articles/aks/includes, of 2026-08-21.
systems:
  - name: Ubuntu 18.04 or older
    image: ^AKSUbuntu-1[68]04
    ends: 2025-06-17
    removed: 2025-06-17 # from that day on
    successors: [Ubuntu, Ubuntu2404, Ubuntu2204]
    advice: Move to Ubuntu 24.04, which needs Kubernetes 1.32 or later.
    source: https://github.com/Azure/AKS/issues/4873
  - name: Azure Linux 2.0
    release: AzureLinux2
    image: ^AKS(AzureLinux-V2|CBLMariner)
    ends: 2025-11-30
    removed: 2026-03-31
    successors: [AzureLinux3]
    advice: Move to Azure Linux 3.0.
    source: https://github.com/Azure/AKS/issues/4988
  - name: Windows Server 2019
    release: Windows2019
    image: ^AKSWindows-2019
    ends: 2026-03-01
    removed: 2027-04-01
    successors: [Windows2022, Windows2025]
    advice: Move to a later Windows Server. The containers need images for it.
    source: https://github.com/Azure/AKS/issues/4091
  - name: Windows Server Annual Channel
    release: WindowsAnnual
    image: ^AKSWindows-(23H2|Annual)
    ends: 2026-05-15
    removed: 2027-05-15
    successors: [Windows2022, Windows2025]
    advice: Move to Windows Server 2022 or 2025.
    source: https://aka.ms/aks/windows-annual-channel-retirement
  - name: Flatcar
    release: Flatcar
    image: ^AKSFlatcar
    ends: 2026-06-08
    removed: 2026-09-08
    successors: [AzureContainerLinux]
    advice: Move to Azure Container Linux, which needs Kubernetes 1.34 or later.
    source: https://github.com/Azure/AKS/issues/5648
  - name: Azure Linux with OS Guard
    release: AzureLinuxOSGuard
    image: ^AKSAzureLinux.*OSGuard
    ends: 2026-12-10
    removed: 2027-03-10
    successors: [AzureContainerLinux]
    advice: Move to Azure Container Linux, which needs Kubernetes 1.34 or later.
    source: https://github.com/Azure/AKS/issues/5950
  - name: Ubuntu 20.04
    image: ^AKSUbuntu-2004
    ends: 2027-03-17
    removed: 2027-03-17
    successors: [Ubuntu2404, Ubuntu2204]
    advice: Move to a later Ubuntu, by a change of the OS SKU or an upgrade to Kubernetes 1.35 or later.
    source: https://github.com/Azure/AKS/issues/4874
  - name: Ubuntu 22.04
    release: Ubuntu2204
    image: ^AKSUbuntu-2204
    ends: 2027-06-30
    removed: 2028-04-30
    successors: [Ubuntu, Ubuntu2404]
    advice: Move to Ubuntu 24.04, which needs Kubernetes 1.32 or later.
    source: https://github.com/Azure/AKS/issues/5701
  - name: Windows Server 2022
    release: Windows2022
    image: ^AKSWindows-2022
    ends: 2028-06-30
    removed: 2029-06-30
    successors: [Windows2025]
    advice: Move to Windows Server 2025, which needs Kubernetes 1.32 or later. The containers need images for it.
    source: https://github.com/Azure/AKS/issues/4168

virtualMachines:
  # of 2026-09-24
  source: https://github.com/MicrosoftDocs/azure-compute-docs/blob/680de9713fdd3fde858f4083d88145627149ebeb/articles/virtual-machines/sizes/lifecycle/retirements-and-capacity-restrictions.md
  # Every series whose retirement has been announced. A few regions and the sovereign clouds have later dates. "limited" means that
  # Azure grants no more quota. "keys" are the size names without their vCPUs, and the quota families.
  series:
    - {name: NCv3, retires: 2025-09-30, successors: NCads_H100_v5 or NCasT4_v3, keys: ncsv3 ncrsv3}
    - {name: DCsv2, retires: 2026-06-30, keys: dcsv2 dcv2}
    - {name: DC and EC cc_v5, retires: 2026-09-01, keys: dcasccv5 dcadsccv5 ecasccv5 ecadsccv5 dcaccv5 dcadccv5 ecaccv5 ecadccv5}
    - {name: NVv3, retires: 2026-09-30, successors: NVadsA10_v5, keys: nvsv3}
    - {name: NVv4, retires: 2026-09-30, successors: NVads_V710_v5, keys: nvasv4 nvsv4}
    - {name: M192i v2, retires: 2027-03-31, successors: Msv3 or Mdsv3, keys: misv2 mimsv2 midsv2 midmsv2 mismediummemoryv2 midsmediummemoryv2}
    - {name: NP, retires: 2027-05-31, successors: NCasT4_v3 or NCads_H100_v5, keys: nps}
    - {name: HBv2, retires: 2027-05-31, successors: "HBv3 to HBv5, or HX", keys: hbrsv2}
    - {name: HC, retires: 2027-05-31, successors: HBv3 to HBv5, keys: hcrs hcs}
    - {name: D and Ds, retires: 2028-05-01, limited: true, successors: "Dsv5, Ddsv5 or Dasv5", keys: d ds}
    - {name: Dv2 and Dsv2, retires: 2028-05-01, limited: true, successors: "Dsv5, Ddsv5 or Dasv5", keys: dv2 dsv2 dv2promo dsv2promo}
    - {name: Ls, retires: 2028-05-01, limited: true, successors: Lsv3 or Lasv3, keys: ls}
    - {name: Av2 and Amv2, retires: 2028-11-15, limited: true, successors: "Bsv2, Dsv5 or Esv5", keys: av2 amv2}
    - {name: B (v1), retires: 2028-11-15, limited: true, successors: "Bsv2, Basv2 or Dlsv5", keys: bs bms bls}
    - {name: "F, Fs and Fsv2", retires: 2028-11-15, limited: true, successors: "Dlsv5, Dlsv6 or Falsv6", keys: f fs fsv2}
    - {name: "G, Gs and Lsv2", retires: 2028-11-15, limited: true, successors: Lsv3 or Lasv3, keys: g gs lsv2}
    - {name: DCsv3 and DCdsv3, retires: 2029-10-31, successors: DCasv6 or DCesv6, keys: dcsv3 dcdsv3 ddcsv3}
    - {name: Dv3 and Dsv3, retires: 2029-11-15, limited: true, successors: Dv5 to Dv7, keys: dv3 dsv3}
    - {name: Ev3 and Esv3, retires: 2029-11-15, limited: true, successors: Ev5 to Ev7, keys: ev3 esv3}

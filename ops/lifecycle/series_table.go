package lifecycle

// Checked is when the table was last compared with its source, whose own date was 2026-09-24.
// https://github.com/MicrosoftDocs/azure-compute-docs/blob/680de9713fdd3fde858f4083d88145627149ebeb/articles/virtual-machines/sizes/lifecycle/retirements-and-capacity-restrictions.md
const Checked = "2026-12-31"

// retiring has every series whose retirement has been announced. A few regions and the sovereign clouds have later dates.
var retiring = []Series{
	{Name: "NCv3", Retires: "2025-09-30", Successors: "NCads_H100_v5 or NCasT4_v3", keys: "ncsv3 ncrsv3"},
	{Name: "DCsv2", Retires: "2026-06-30", keys: "dcsv2 dcv2"},
	{Name: "DC and EC cc_v5", Retires: "2026-09-01", keys: "dcasccv5 dcadsccv5 ecasccv5 ecadsccv5 dcaccv5 dcadccv5 ecaccv5 ecadccv5"},
	{Name: "NVv3", Retires: "2026-09-30", Successors: "NVadsA10_v5", keys: "nvsv3"},
	{Name: "NVv4", Retires: "2026-09-30", Successors: "NVads_V710_v5", keys: "nvasv4 nvsv4"},
	{Name: "M192i v2", Retires: "2027-03-31", Successors: "Msv3 or Mdsv3", keys: "misv2 mimsv2 midsv2 midmsv2 mismediummemoryv2 midsmediummemoryv2"},
	{Name: "NP", Retires: "2027-05-31", Successors: "NCasT4_v3 or NCads_H100_v5", keys: "nps"},
	{Name: "HBv2", Retires: "2027-05-31", Successors: "HBv3 to HBv5, or HX", keys: "hbrsv2"},
	{Name: "HC", Retires: "2027-05-31", Successors: "HBv3 to HBv5", keys: "hcrs hcs"},
	{Name: "D and Ds", Retires: "2028-05-01", Limited: true, Successors: "Dsv5, Ddsv5 or Dasv5", keys: "d ds"},
	{Name: "Dv2 and Dsv2", Retires: "2028-05-01", Limited: true, Successors: "Dsv5, Ddsv5 or Dasv5", keys: "dv2 dsv2 dv2promo dsv2promo"},
	{Name: "Ls", Retires: "2028-05-01", Limited: true, Successors: "Lsv3 or Lasv3", keys: "ls"},
	{Name: "Av2 and Amv2", Retires: "2028-11-15", Limited: true, Successors: "Bsv2, Dsv5 or Esv5", keys: "av2 amv2"},
	{Name: "B (v1)", Retires: "2028-11-15", Limited: true, Successors: "Bsv2, Basv2 or Dlsv5", keys: "bs bms bls"},
	{Name: "F, Fs and Fsv2", Retires: "2028-11-15", Limited: true, Successors: "Dlsv5, Dlsv6 or Falsv6", keys: "f fs fsv2"},
	{Name: "G, Gs and Lsv2", Retires: "2028-11-15", Limited: true, Successors: "Lsv3 or Lasv3", keys: "g gs lsv2"},
	{Name: "DCsv3 and DCdsv3", Retires: "2029-10-31", Successors: "DCasv6 or DCesv6", keys: "dcsv3 dcdsv3 ddcsv3"},
	{Name: "Dv3 and Dsv3", Retires: "2029-11-15", Limited: true, Successors: "Dv5 to Dv7", keys: "dv3 dsv3"},
	{Name: "Ev3 and Esv3", Retires: "2029-11-15", Limited: true, Successors: "Ev5 to Ev7", keys: "ev3 esv3"},
}

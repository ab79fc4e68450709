"""The figures printed in the two papers, as reference values for `replicate.py`."""

# Schulte, Zhao and Routley, table 3: goal impact in the first 512 games of 2014-15.
TABLE_3 = {
    "Jori Lehtera": 17.29,
    "Henrik Zetterberg": 14.54,
    "Jason Spezza": 14.33,
    "Vladimir Tarasenko": 12.78,
    "Jonathan Toews": 12.60,
    "Joe Pavelski": 12.22,
    "Kyle Okposo": 11.79,
    "Brent Burns": 11.56,
    "Gustav Nyquist": 11.47,
    "Joe Thornton": 11.44,
    "Ryan Kesler": 10.99,
    "Tomas Plekanec": 10.50,
    "Sidney Crosby": 10.43,
    "Patrick Marleau": 9.96,
    "Martin Hanzal": 9.76,
    "Jaden Schwartz": 9.57,
    "Pavel Datsyuk": 9.51,
    "Steven Stamkos": 9.44,
    "Alex Ovechkin": 9.43,
    "Rick Nash": 9.35,
}
# The same paper, table 4, with puckvalue's column names.
TABLE_4 = {
    "direct": 0.703,
    "plus_minus": 0.345,
    "direct_per_game": 0.508,
    "direct_per_action": 0.141,
    "direct_per_hour": 0.325,
}

# Sans Fuentes, figure 5.3: five quantiles, the mean and the standard deviation.
FIGURE_5_3 = {
    ("direct", 2007): (-0.069, 0.024, 0.234, 0.489, 1.023, 0.312, 0.362),
    ("direct", 2008): (-0.063, 0.031, 0.246, 0.501, 1.029, 0.321, 0.364),
    ("direct_per_hour", 2007): (-0.284, 0.086, 0.845, 1.820, 3.873, 1.194, 2.688),
    ("direct_per_hour", 2008): (-0.259, 0.111, 0.887, 1.865, 3.939, 1.230, 2.201),
    ("collective", 2007): (0.318, 0.971, 1.583, 2.323, 4.309, 1.833, 1.329),
    ("collective", 2008): (0.372, 1.021, 1.620, 2.372, 4.415, 1.887, 1.351),
    ("collective_per_hour", 2007): (1.685, 3.998, 5.653, 7.528, 10.890, 5.926, 3.593),
    ("collective_per_hour", 2008): (1.901, 4.125, 5.823, 7.742, 11.170, 6.111, 3.362),
}
# Tables 5.1 to 5.5: the ten surnames in order, each with the value of the ranking metric.
TOP_TENS = {
    ("5.1", 2007): "Ovechkin 71.96, Phaneuf 59.22, Nash 59.01, Iginla 58.94, "
    "Brown 53.78, Morrow 51.15, Chara 50.74, "
    "Hunter 50.31, Green 48.26, Datsyuk 48.22",
    ("5.1", 2008): "Ovechkin 75.93, Brown 59.76, Weber 53.14, Malkin 50.76, "
    "Phaneuf 50.34, Lecavalier 49.46, Souray 49.38, "
    "Carter 48.88, Nash 48.88, Louis 47.82",
    ("5.2", 2007): "Rupp 529.76, Cote 263.64, Cowan 362.03, King 227.25, "
    "Godard 214.19, Boll 201.09, Ovechkin 182.65, "
    "Nash 181.80, Ivanans 176.36, Clarkson 168.22",
    ("5.2", 2008): "Boogaard 460.55, Godard 249.95, Carcillo 219.86, Shelley 196.58, "
    "Ovechkin 194.34, Artyukhin 189.73, Rupp 188.26, "
    "Janssen 187.93, Cooke 185.57, Cote 184.08",
    ("5.3", 2007): "Lundqvist 449.62, Kiprusoff 447.26, Nabokov 440.79, Brodeur 419.29, "
    "Miller 418.40, Ward 417.03, Vokoun 398.65, "
    "Luongo 393.72, Toskala 380.84, DiPietro 372.26",
    ("5.3", 2008): "Kiprusoff 462.40, Turco 454.18, Lundqvist 447.99, Ward 396.95, "
    "Nabokov 380.95, Fleury 375.41, Backstrom 373.02, "
    "Roloson 353.05, Mason 352.33, Bryzgalov 346.39",
    ("5.4", 2007): "Phaneuf 246.12, Ovechkin 232.56, Kaberle 221.93, Green 219.72, "
    "Markov 213.81, Lidstrom 205.68, Iginla 204.12, "
    "Chara 203.78, Visnovsky 201.34, Hamrlik 201.29",
    ("5.4", 2008): "Phaneuf 240.57, Ovechkin 239.89, Malkin 220.41, Boyle 219.94, "
    "Pronger 217.92, Green 214.33, Backstrom 214.19, "
    "Coburn 211.64, Markov 209.18, Streit 206.59",
    ("5.5", 2007): "Rupp 769.03, Ovechkin 588.85, Backstrom 577.10, Cote 570.09, "
    "Iginla 560.88, Kozlov 560.82, Phaneuf 559.67, "
    "Datsyuk 559.41, Staal 552.43, Kaberle 551.72",
    ("5.5", 2008): "Boogaard 747.36, Backstrom 630.43, Ovechkin 612.23, Asham 605.67, "
    "Malkin 591.75, Staal 581.78, Dubinsky 580.76, "
    "Zherdev 579.38, Thorburn 570.34, Louis 569.06",
}
# Table 5.6: the fraction of series whose selected order is (0,0,0), for the four metrics.
TABLE_5_6 = {
    "F": (0.755, 0.796, 0.687, 0.694),
    "D": (0.763, 0.758, 0.626, 0.635),
    "G": (0.896, 0.885, 0.662, 0.690),
}
# Table 5.7: ME, RMSE and MAE, for the four metrics.
TABLE_5_7 = {
    "arima(0,0,0)": (
        (0.007, 0.366, 0.273),
        (0.040, 2.828, 1.127),
        (0.027, 0.908, 0.708),
        (0.131, 4.243, 2.765),
    ),
    "arima(1,0,0)": (
        (0.011, 0.408, 0.303),
        (0.059, 3.002, 1.247),
        (0.033, 1.009, 0.775),
        (0.173, 4.635, 3.040),
    ),
    "arima(0,0,1)": (
        (0.015, 0.414, 0.310),
        (0.069, 3.314, 1.300),
        (0.027, 1.030, 0.795),
        (0.148, 4.906, 3.144),
    ),
    "arima(0,0,2)": (
        (0.011, 0.438, 0.325),
        (0.072, 3.371, 1.354),
        (0.031, 1.089, 0.835),
        (0.167, 5.089, 3.298),
    ),
    "arima(0,1,1)": (
        (0.034, 0.439, 0.313),
        (0.180, 3.772, 1.311),
        (0.063, 1.026, 0.767),
        (0.328, 5.147, 3.031),
    ),
    "auto": (
        (-0.204, 0.438, 0.295),
        (-0.817, 2.774, 1.144),
        (-0.241, 1.073, 0.786),
        (-1.054, 4.685, 3.004),
    ),
}

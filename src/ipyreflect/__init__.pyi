from . import examples as examples
from .analysis.curves import reflectivity as reflectivity
from .analysis.curves import simulate as simulate
from .analysis.curves import sld_profile as sld_profile
from .analysis.fisher import fisher as fisher
from .engine.refnx_export import to_refnx as to_refnx
from .errors import InputError as InputError
from .io.load import load as load
from .io.save import save as save
from .io.spectrum import load_instrument as load_instrument
from .model.bilayer import Bilayer as Bilayer
from .model.dataset import Dataset as Dataset
from .model.experiment import Experiment as Experiment
from .model.instrument import INSTRUMENTS as INSTRUMENTS
from .model.instrument import Instrument as Instrument
from .model.layers import Layer as Layer
from .model.layers import Medium as Medium
from .model.layers import Repeat as Repeat
from .model.materials import D2O as D2O
from .model.materials import H2O as H2O
from .model.materials import water as water
from .model.measurement import Measurement as Measurement
from .model.parameter import Parameter as Parameter
from .model.sample import Sample as Sample
from .widgets.designer import Designer as Designer

__version__: str

from .models.errors import InputError as InputError

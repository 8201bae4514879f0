//! `#[derive(State)]`

mod options;

use options::{Options, Stored};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Data, DeriveInput, Error, Fields, Ident, Member, Result, Type, parse_quote};

const DROP_WITH_VALUES: &str = "a type that holds values cannot implement `Drop`, as the objects of a cycle are destroyed \
    in any order: move what needs `Drop` into a field that holds none";

struct Field<'a> {
    member: Member,
    /// What the variant's pattern binds it to.
    binding: Ident,
    ty: &'a Type,
    options: Options,
}

impl Field<'_> {
    fn read(&self, ty: &Type) -> TokenStream {
        if self.options.serde { quote!(_input.serde::<#ty>()?) } else { quote!(<#ty as State>::load(_input)?) }
    }

    fn load(&self, version: u16) -> TokenStream {
        match self.options.stored_in(version) {
            Stored::Nothing => self
                .options
                .default
                .as_ref()
                .map_or(quote!(::std::default::Default::default()), ToTokens::to_token_stream),
            Stored::Field => self.read(self.ty),
            Stored::Earlier(ty) => {
                // The conversion is the module's own code, which must not see an object that is not loaded yet.
                let is_plain = (!self.options.serde).then(
                    || quote!(const { assert!(!<#ty as State>::TRACED, "`was` names a type that holds no values") };),
                );
                let earlier = self.read(ty);
                quote!({ #is_plain let earlier = #earlier; _input.upgraded(earlier)? })
            }
        }
    }

    fn save(&self, current: u16) -> Option<TokenStream> {
        let binding = &self.binding;
        let save =
            if self.options.serde { quote!(_out.serde(#binding);) } else { quote!(State::save(#binding, _out);) };
        matches!(self.options.stored_in(current), Stored::Field).then_some(save)
    }

    fn describe(&self, version: u16) -> Option<TokenStream> {
        let ty = match self.options.stored_in(version) {
            Stored::Nothing => return None,
            Stored::Field => self.ty,
            Stored::Earlier(ty) => ty,
        };
        let name = self.member.to_token_stream().to_string();
        let layout =
            if self.options.serde { quote!(_schema.plain::<#ty>()) } else { quote!(<#ty as State>::describe(_schema)) };
        Some(quote!((#name, #layout),))
    }
}

/// A struct, or one variant of an enum.
struct Variant<'a> {
    /// Its number and its name, in an enum.
    tag: Option<(u32, &'a Ident)>,
    fields: Vec<Field<'a>>,
}

impl<'a> Variant<'a> {
    fn new(tag: Option<(u32, &'a Ident)>, fields: &'a Fields, current: u16) -> Result<Self> {
        let field = |(index, (field, member)): (usize, (&'a syn::Field, Member))| {
            let options = Options::parse(&field.attrs)?;
            if !options.fits(current) {
                let problem =
                    "`since` is from 2 to the type's `version`, `until` is below that, and `was` needs `since`";
                return Err(Error::new_spanned(field, problem));
            }
            Ok(Field { member, binding: format_ident!("_field{index}"), ty: &field.ty, options })
        };
        Ok(Self { tag, fields: fields.iter().zip(fields.members()).enumerate().map(field).collect::<Result<_>>()? })
    }

    fn path(&self) -> TokenStream {
        self.tag.map_or(quote!(Self), |(_, name)| quote!(Self::#name))
    }

    fn pattern(&self) -> TokenStream {
        let (path, fields) =
            (self.path(), self.fields.iter().map(|Field { member, binding, .. }| quote!(#member: #binding)));
        quote!(#path { #(#fields),* })
    }

    fn traced(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields.iter().filter(|field| !field.options.serde && !field.options.skip)
    }

    fn trace(&self) -> TokenStream {
        let (pattern, bindings) = (self.pattern(), self.traced().map(|field| &field.binding));
        let charges = self.charges();
        let recharge = charges.map(|charges| quote!(if _tracer.is_recharging() { let _this = self; #charges }));
        quote!(#pattern => { #recharge #(State::trace(#bindings, _tracer);)* })
    }

    /// Statements that compute the charges of `_this`, if it has any.
    fn charges(&self) -> Option<TokenStream> {
        let each = self.fields.iter().filter_map(|Field { member, options, .. }| {
            let bytes = options.charge.as_ref()?;
            Some(quote!(::montane_vm::__private::Recharge::recharge(&_this.#member, (#bytes)(_this));))
        });
        Some(each.collect::<TokenStream>()).filter(|statements| !statements.is_empty())
    }

    fn save(&self, current: u16) -> TokenStream {
        let (pattern, fields) = (self.pattern(), self.fields.iter().filter_map(|field| field.save(current)));
        let tag = self.tag.map(|(number, _)| quote!(State::save(&#number, _out);));
        quote!(#pattern => { #tag #(#fields)* })
    }

    fn load(&self, version: u16) -> TokenStream {
        let (path, members) = (self.path(), self.fields.iter().map(|field| &field.member));
        let values = self.fields.iter().map(|field| field.load(version));
        // A closure that can reach other objects waits until all of them are loaded.
        let charges = self.charges().map(
            |charges| quote!(if <Self as State>::TRACED { _input.owe_charge() } else { let _this = &_this; #charges }),
        );
        quote!({ let _this = #path { #(#members: #values),* }; #charges _this })
    }

    fn describe(&self, name: &str, version: u16) -> TokenStream {
        let tag = self.tag.map(|(number, name)| format!(" #{number} {name}")).unwrap_or_default();
        let (heading, fields) = (format!("{name} {version}{tag}"), self.fields.iter().map(|it| it.describe(version)));
        quote!(let fields = [#(#fields)*]; _schema.add(#heading, &fields);)
    }
}

fn variants(input: &DeriveInput, current: u16) -> Result<Vec<Variant<'_>>> {
    match &input.data {
        Data::Struct(data) => Ok(vec![Variant::new(None, &data.fields, current)?]),
        Data::Enum(data) => (0..)
            .zip(&data.variants)
            .map(|(number, variant)| Variant::new(Some((number, &variant.ident)), &variant.fields, current))
            .collect(),
        Data::Union(_) => Err(Error::new_spanned(input, "a union has no state")),
    }
}

fn load_version(variants: &[Variant<'_>], version: u16) -> TokenStream {
    if let [only @ Variant { tag: None, .. }] = variants {
        return only.load(version);
    }
    let (numbers, loads) = (0..variants.len() as u32, variants.iter().map(|variant| variant.load(version)));
    quote!(match <u32 as State>::load(_input)? {
        #(#numbers => #loads,)*
        _ => return Err(_input.invalid("a variant is unknown")),
    })
}

fn load(variants: &[Variant<'_>], current: u16) -> TokenStream {
    let latest = load_version(variants, current);
    if current == 1 {
        return latest;
    }
    let (versions, earlier) = (1..current, (1..current).map(|version| load_version(variants, version)));
    quote!(match _input.version(&VERSION) { #(#versions => #earlier,)* _ => #latest })
}

/// The body of `describe`. A generic type is named with its arguments.
fn describe(input: &DeriveInput, name: &str, variants: &[Variant<'_>], current: u16) -> TokenStream {
    let lines = (1..=current).flat_map(|version| variants.iter().map(move |variant| variant.describe(name, version)));
    let parameters = input.generics.type_params().map(|parameter| &parameter.ident);
    quote! {
        if _schema.is_new(::std::any::type_name::<Self>()) { #(#lines)* }
        [#name.to_owned() #(, format!("<{}>", <#parameters as State>::describe(_schema)))*].concat()
    }
}

pub fn derive(input: &DeriveInput) -> Result<TokenStream> {
    let options = Options::parse(&input.attrs)?;
    let current = options.version.unwrap_or(1).max(1);
    let saved_name = options.name.map_or_else(|| input.ident.to_string(), |name| name.value());
    let variants = variants(input, current)?;

    let traced = variants.iter().flat_map(Variant::traced).map(|field| field.ty);
    let (trace, save) = (variants.iter().map(Variant::trace), variants.iter().map(|variant| variant.save(current)));
    let (load, describe) = (load(&variants, current), describe(input, &saved_name, &variants, current));
    let declare_version =
        (current > 1).then(|| quote!(::montane_vm::__private::versioned!(VERSION = #saved_name, #current);));
    let note_version = (current > 1).then(|| quote!(_out.version(&VERSION);));
    let refuse = options.refuse.map(|why| quote!(if let Some(why) = #why(self) { return _out.refuse(why); }));
    let link = options.check.map(|check| quote!(fn link(&self) -> bool { #check(self) }));

    let mut generics = input.generics.clone();
    generics.type_params_mut().for_each(|parameter| parameter.bounds.push(parse_quote!(State)));
    let (name, (parameters, arguments, bounds)) = (&input.ident, generics.split_for_impl());
    Ok(quote! {
        const _: () = {
            use ::montane_vm::__private::State;
            #declare_version

            #[allow(unsafe_code)]
            unsafe impl #parameters State for #name #arguments #bounds {
                const TRACED: bool = {
                    #[allow(unused_imports)]
                    use ::montane_vm::__private::{DropOf, WithoutDrop};
                    let traced = false #(|| <#traced as State>::TRACED)*;
                    assert!(!traced || !DropOf::<Self>::EXISTS || DropOf::<Self>::IS_VOUCHED_FOR, #DROP_WITH_VALUES);
                    traced
                };

                #[inline]
                fn trace(&self, _tracer: &mut ::montane_vm::__private::Tracer) {
                    match self { #(#trace)* }
                }

                fn save(&self, _out: &mut ::montane_vm::__private::Saver) {
                    #refuse
                    #note_version
                    match self { #(#save)* }
                }

                fn load(_input: &mut ::montane_vm::__private::Loader) -> ::montane_vm::__private::LoadResult<Self> {
                    Ok(#load)
                }

                #[inline]
                fn describe(_schema: &mut ::montane_vm::__private::Schema) -> ::std::string::String {
                    #describe
                }

                #link
            }
        };
    })
}
